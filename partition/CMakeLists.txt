halognn_library(partition
  SOURCES capacities.cpp coarsening.cpp cover.cpp cuts.cpp dealt_data.cpp dealt_edges.cpp
          dealt_features.cpp edge_balance.cpp libra.cpp memory_need.cpp method.cpp metis_call.cpp
          nets.cpp owners.cpp partition.cpp refinement.cpp report.cpp shard_builder.cpp
          spread_graph.cpp vertex_cover.cpp whole_shard.cpp
  PUBLIC halognn_graph nlohmann_json::nlohmann_json
  PRIVATE METIS::metis)
set_target_properties(halognn_partition PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)
