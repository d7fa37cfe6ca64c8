halognn_library(train
  SOURCES agreement.cpp checkpoint.cpp checkpoint_schedule.cpp compute.cpp costs.cpp dry_run.cpp
          epoch_loop.cpp evaluation.cpp load_shard.cpp objective.cpp placed_graph.cpp
          placed_model.cpp preconditions.cpp ranking.cpp records.cpp run.cpp run_folder.cpp
          scores.cpp starting_model.cpp train.cpp
  PUBLIC halognn_model halognn_partition)
set_target_properties(halognn_train PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
