halognn_library(train
  SOURCES checkpoint.cpp checkpoint_schedule.cpp clones.cpp compute.cpp config_file.cpp configuration.cpp
          costs.cpp dry_run.cpp epoch_loop.cpp label_input.cpp load_shard.cpp pair_passes.cpp placed_graph.cpp
          placed_model.cpp preconditions.cpp records.cpp run.cpp run_folder.cpp seeds.cpp settings.cpp
          settled_model.cpp snapshot.cpp starting_model.cpp stored_settings.cpp trace_file.cpp train.cpp
  PUBLIC halognn_tasks halognn_partition
  PRIVATE halognn_datasets tomlplusplus::tomlplusplus)
set_target_properties(halognn_train PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
