halognn_library(bench
  SOURCES inference.cpp kernel_times.cpp kernels.cpp metered_device.cpp plain_loop.cpp tenant.cpp
  SIMD_SOURCES machine_peaks.cpp
  PUBLIC halognn_train)
set_target_properties(halognn_bench PROPERTIES UNITY_BUILD ON)
