halognn_library(dense
  SOURCES adam.cpp cpu/classification.cpp cpu/linear.cpp reference.cpp
  SIMD_SOURCES cpu/elementwise.cpp
  PUBLIC halognn_base
  PRIVATE DNNL::dnnl)
