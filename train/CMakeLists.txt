halognn_library(train
  SOURCES agreement.cpp applied_model.cpp checkpoint.cpp compute.cpp costs.cpp dry_device.cpp
          dry_run.cpp edge_use.cpp epoch_loop.cpp evaluate.cpp evaluation.cpp feature_match.cpp
          feature_statistics.cpp load_shard.cpp model_fit.cpp node_keys.cpp objective.cpp
          ordered_output.cpp preconditions.cpp predict.cpp prediction_table.cpp ranking.cpp
          records.cpp run_epochs.cpp run_folder.cpp scores.cpp sharded_model.cpp starting_model.cpp
          train.cpp trainer.cpp weight_sharing.cpp
  PUBLIC halognn_datasets halognn_model halognn_partition)
set_target_properties(halognn_train PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
