halognn_library(graph
  SOURCES dataset.cpp dataset_file.cpp direction.cpp edge_list.cpp edge_sorter.cpp feature_stream.cpp
          hdf5_file.cpp label_propagation.cpp locality_order.cpp node_data.cpp node_types.cpp
          profile.cpp shard.cpp shard_file.cpp spooled_graph.cpp stored_features.cpp
          stored_header.cpp stored_parts.cpp
  PUBLIC halognn_mpi
  PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json)
set_target_properties(halognn_graph PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)
