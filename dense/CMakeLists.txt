halognn_library(dense
  SOURCES adam.cpp cpu/classification.cpp cpu/elementwise.cpp cpu/linear.cpp reference.cpp
  PUBLIC halognn_base
  PRIVATE DNNL::dnnl halognn_simd)
