halognn_library(datasets
  SOURCES array_dataset.cpp array_matrices.cpp array_set.cpp edge_list.cpp generator.cpp import.cpp
          line_reader.cpp npy.cpp
  PUBLIC halognn_graph
  PRIVATE LibArchive::LibArchive ZLIB::ZLIB)
