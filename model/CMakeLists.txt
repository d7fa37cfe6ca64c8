file(GLOB layers CONFIGURE_DEPENDS layers/*.cpp)
halognn_library(model
  SOURCES architecture.cpp convolution.cpp layer_spec.cpp layer_types.cpp local_weights.cpp
          network.cpp norm.cpp stages.cpp weight_distribution.cpp ${layers}
          files/model_file.cpp files/safetensors.cpp files/weight_file.cpp
          inputs/compatibility.cpp inputs/edge_use.cpp inputs/feature_match.cpp
          inputs/feature_scaling.cpp inputs/feature_statistics.cpp inputs/node_keys.cpp
  PUBLIC halognn_comm halognn_datasets nlohmann_json::nlohmann_json)
# Its many small files share heavy headers.
set_target_properties(halognn_model PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)
