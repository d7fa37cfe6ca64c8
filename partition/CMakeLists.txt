halognn_library(partition
  SOURCES capacities.cpp cover.cpp given_owners.cpp libra.cpp owners.cpp partition.cpp report.cpp shard_builder.cpp
          vertex_cover.cpp
  PUBLIC halognn_graph nlohmann_json::nlohmann_json
  PRIVATE halognn_datasets FastFloat::fast_float METIS::metis)
