# Each file in layers/ is a type of layer. layer_types.cpp gets their names as a macro.
file(GLOB layers CONFIGURE_DEPENDS layers/*.cpp)
list(TRANSFORM layers REPLACE ".*/(.*)\\.cpp" "LAYER(\\1)" OUTPUT_VARIABLE layer_calls)
list(JOIN layer_calls " " layer_calls)
file(CONFIGURE OUTPUT layer_list.h CONTENT "#define HALOGNN_LAYER_TYPES(LAYER) ${layer_calls}\n")

halognn_library(model
  SOURCES architecture.cpp decoder.cpp layer_spec.cpp layer_types.cpp local_weights.cpp
          weight_distribution.cpp ${layers}
          files/model_file.cpp files/safetensors.cpp files/weight_file.cpp
          inputs/compatibility.cpp inputs/drift.cpp inputs/edge_use.cpp inputs/feature_match.cpp
          inputs/feature_scaling.cpp inputs/feature_statistics.cpp inputs/node_keys.cpp
          inputs/pair_keys.cpp inputs/quantiles.cpp inputs/target_scaling.cpp
  PUBLIC halognn_program halognn_datasets nlohmann_json::nlohmann_json)
target_include_directories(halognn_model SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
# Its many small files share heavy headers.
set_target_properties(halognn_model PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 15)
