add_executable(halognn
  allocation.cpp bench_inference.cpp bench_kernels.cpp console.cpp dataset_output.cpp describe.cpp
  dry_run_report.cpp evaluate.cpp example.cpp fetch.cpp flags.cpp generate.cpp help.cpp import.cpp
  import_config.cpp import_flags.cpp info.cpp main.cpp model_report.cpp partition.cpp predict.cpp
  progress.cpp reports.cpp run_report.cpp score_report.cpp serve.cpp stop_signals.cpp train.cpp tune.cpp)
target_link_libraries(halognn PRIVATE halognn_bench halognn_predict halognn_remote halognn_tune
  CLI11::CLI11)
# Each file would parse CLI11 again.
set_target_properties(halognn PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
set_source_files_properties(allocation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set(write_commit ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
  -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.h -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake)
execute_process(COMMAND ${write_commit})  # The linters need the header without a build.
add_custom_target(commit_header BYPRODUCTS commit.h COMMAND ${write_commit})
add_library(halognn_version OBJECT version.cpp)
add_dependencies(halognn_version commit_header)
target_include_directories(halognn_version SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(halognn_version PRIVATE halognn_options fmt::fmt)
target_link_libraries(halognn PRIVATE halognn_version)
set(libraries "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" "MPI ${MPI_CXX_VERSION}"
  "oneDNN ${dnnl_VERSION}" "Highway ${hwy_VERSION}" "HDF5 ${HDF5_VERSION}" METIS)
if(HALOGNN_XSMM AND XSMM_USABLE)
  list(APPEND libraries libxsmm)
endif()
list(JOIN libraries ", " libraries)
target_compile_definitions(halognn_version PRIVATE
  HALOGNN_VERSION="${PROJECT_VERSION}" HALOGNN_LIBRARIES="${libraries}"
  HALOGNN_CUDA="$<IF:$<TARGET_EXISTS:halognn_cuda>,$<TARGET_PROPERTY:halognn,CUDA_MODULE>,not built>")

# The run path finds the CUDA module. With the newer tags, LD_LIBRARY_PATH comes before it.
set_target_properties(halognn PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  INSTALL_RPATH "$ORIGIN;$ORIGIN/../lib/halognn")
target_link_options(halognn PRIVATE LINKER:--enable-new-dtags)
install(TARGETS halognn)
# CLI11 is slow to optimise. -O0 will not do: the linker would give the libraries its templates too.
target_compile_options(halognn PRIVATE -O1)
