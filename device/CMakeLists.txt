halognn_library(device
  SOURCES counted_device.cpp cpu/cpu_device.cpp cpu/sparse_input.cpp dry_device.cpp open.cpp
  PUBLIC halognn_aggregate halognn_dense
  PRIVATE ${CMAKE_DL_LIBS})
