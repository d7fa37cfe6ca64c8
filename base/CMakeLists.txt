halognn_library(base
  SOURCES control_groups.cpp files/folder_lock.cpp files/pending_output.cpp files/scratch_file.cpp
          fingerprint.cpp memory/budget.cpp memory/mapping.cpp memory/spool.cpp setting.cpp
          slab_matrix.cpp text.cpp trace.cpp
  PUBLIC FastFloat::fast_float fmt::fmt ICU::uc OpenMP::OpenMP_CXX
  PRIVATE PkgConfig::xxhash nlohmann_json::nlohmann_json)
