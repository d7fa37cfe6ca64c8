halognn_library(base
  SOURCES fingerprint.cpp mapping.cpp pending_output.cpp slab_matrix.cpp
  PUBLIC fmt::fmt OpenMP::OpenMP_CXX
  PRIVATE PkgConfig::xxhash)
