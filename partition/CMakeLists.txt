halognn_library(partition
  SOURCES capacities.cpp coarsening.cpp cover.cpp cut_messages.cpp dealt_features.cpp
          dealt_pairs.cpp libra.cpp memory_need.cpp metis_call.cpp owners.cpp partition.cpp
          report.cpp shard_builder.cpp vertex_cover.cpp whole_shard.cpp
  PUBLIC halognn_graph nlohmann_json::nlohmann_json
  PRIVATE METIS::metis)
set_target_properties(halognn_partition PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)
