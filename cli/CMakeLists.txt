add_executable(halognn
  allocation.cpp bench_inference.cpp bench_kernels.cpp command.cpp config_file.cpp console.cpp
  dataset_output.cpp dry_run_report.cpp fetch.cpp generate.cpp import.cpp info.cpp main.cpp
  model_flags.cpp partition.cpp predict.cpp progress.cpp reports.cpp run_report.cpp score_report.cpp
  serve.cpp stop_signals.cpp train.cpp)
target_link_libraries(halognn PRIVATE halognn_bench halognn_remote CLI11::CLI11 tomlplusplus::tomlplusplus)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS HALOGNN_VERSION="${PROJECT_VERSION}")
# The run path finds the CUDA module. With the newer tags, LD_LIBRARY_PATH comes before it.
set_target_properties(halognn PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  INSTALL_RPATH "$ORIGIN;$ORIGIN/../lib/halognn")
target_link_options(halognn PRIVATE LINKER:--enable-new-dtags)
install(TARGETS halognn)
# CLI11 is slow to optimise. -O0 will not do: the linker would give the libraries its templates too.
target_compile_options(halognn PRIVATE -O1)
