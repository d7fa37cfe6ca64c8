halognn_library(train
  SOURCES agreement.cpp compute.cpp costs.cpp epoch_loop.cpp evaluation.cpp feature_statistics.cpp
          load_shard.cpp objective.cpp ordered_output.cpp preconditions.cpp predict.cpp
          prediction_table.cpp ranking.cpp records.cpp run_folder.cpp scores.cpp sharded_model.cpp
          train.cpp trainer.cpp
  PUBLIC halognn_datasets halognn_model halognn_partition)
