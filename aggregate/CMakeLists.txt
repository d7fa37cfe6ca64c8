halognn_library(aggregate
  SOURCES cpu/edge_walks.cpp cpu/row_tasks.cpp kernels.cpp reference.cpp
  SIMD_SOURCES cpu/attention.cpp cpu/edge_dots.cpp cpu/head_terms.cpp cpu/message_slabs.cpp
               cpu/simd.cpp cpu/source_blocks.cpp
  PUBLIC halognn_graph)

if(HALOGNN_XSMM AND XSMM_USABLE)
  target_sources(halognn_aggregate PRIVATE cpu/xsmm.cpp)
  target_link_libraries(halognn_aggregate PRIVATE ${XSMM_LIBRARIES})
else()
  message(STATUS "Building without the libxsmm kernel")
  target_sources(halognn_aggregate PRIVATE cpu/xsmm_absent.cpp)
endif()
