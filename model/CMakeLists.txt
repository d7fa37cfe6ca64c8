file(GLOB layers CONFIGURE_DEPENDS layers/*.cpp)
halognn_library(model
  SOURCES architecture.cpp convolution.cpp layer_types.cpp model_file.cpp network.cpp
          normalisation.cpp safetensors.cpp ${layers}
  PUBLIC halognn_comm
  PRIVATE nlohmann_json::nlohmann_json)
