halognn_library(train
  SOURCES agreement.cpp compute.cpp costs.cpp epoch_loop.cpp load_shard.cpp ordered_output.cpp
          predict.cpp records.cpp run_folder.cpp sharded_model.cpp train.cpp trainer.cpp
  PUBLIC halognn_datasets halognn_model halognn_partition)
