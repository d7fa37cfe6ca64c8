halognn_library(base
  SOURCES control_groups.cpp fingerprint.cpp folder_lock.cpp mapping.cpp memory_budget.cpp pending_output.cpp
          scratch_file.cpp slab_matrix.cpp spool.cpp text.cpp
  PUBLIC FastFloat::fast_float fmt::fmt ICU::uc OpenMP::OpenMP_CXX
  PRIVATE PkgConfig::xxhash)
