halognn_library(base
  SOURCES fingerprint.cpp folder_lock.cpp mapping.cpp memory_budget.cpp pending_output.cpp
          scratch_file.cpp slab_matrix.cpp spool.cpp
  PUBLIC fmt::fmt OpenMP::OpenMP_CXX
  PRIVATE PkgConfig::xxhash)
