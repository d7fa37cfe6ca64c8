halognn_library(bench
  SOURCES inference.cpp  kernel_times.cpp kernels.cpp metered_device.cpp tenant.cpp
  SIMD_SOURCES machine_peaks.cpp
  PUBLIC halognn_train)
