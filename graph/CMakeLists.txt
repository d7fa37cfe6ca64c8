halognn_library(graph
  SOURCES dataset.cpp dataset_file.cpp direction.cpp hdf5_file.cpp locality_order.cpp node_data.cpp profile.cpp
          shard_file.cpp stored_parts.cpp 
  PUBLIC halognn_base
  PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json)
