halognn_library(aggregate
  SOURCES cpu/simd.cpp kernels.cpp reference.cpp
  PUBLIC halognn_graph
  PRIVATE halognn_simd)

if(HALOGNN_XSMM AND XSMM_USABLE)
  target_sources(halognn_aggregate PRIVATE cpu/xsmm.cpp)
  target_link_libraries(halognn_aggregate PRIVATE ${XSMM_LIBRARIES})
else()
  message(STATUS "Building without the libxsmm kernel")
  target_sources(halognn_aggregate PRIVATE cpu/xsmm_absent.cpp)
endif()
