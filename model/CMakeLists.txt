file(GLOB layers CONFIGURE_DEPENDS layers/*.cpp)
halognn_library(model
  SOURCES architecture.cpp convolution.cpp layer_spec.cpp layer_types.cpp local_weights.cpp
          model_file.cpp network.cpp norm.cpp normalisation.cpp safetensors.cpp stages.cpp
          weight_file.cpp ${layers}
  PUBLIC halognn_comm nlohmann_json::nlohmann_json)
# Its many small files share heavy headers.
set_target_properties(halognn_model PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
