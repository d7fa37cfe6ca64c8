find_package(GTest CONFIG REQUIRED)
include(GoogleTest)
# The system's interpreter comes first, because that is where its package manager puts pytest.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

add_library(test_support STATIC support/dense_model.cpp support/graphs.cpp support/shared_data.cpp)
target_link_libraries(test_support PUBLIC halognn_train GTest::gmock)
target_compile_definitions(test_support PRIVATE HALOGNN_SHARED="${PROJECT_SOURCE_DIR}/../shared")

add_executable(unit_tests
  aggregate/kernels_test.cpp
  base/base_test.cpp
  comm/wire_test.cpp
  datasets/edge_list_test.cpp
  datasets/generator_test.cpp
  datasets/npy_test.cpp
  dense/dense_test.cpp
  graph/graph_test.cpp
  model/model_file_test.cpp
  partition/partition_test.cpp
  partition/vertex_cover_test.cpp
  train/costs_test.cpp)
target_link_libraries(unit_tests PRIVATE test_support halognn_simd GTest::gtest_main)
gtest_discover_tests(unit_tests DISCOVERY_TIMEOUT 60 PROPERTIES LABELS unit TIMEOUT 300)

add_executable(mpi_tests
  comm/communicator_test.cpp
  support/mpi_main.cpp
  train/exchange_modes_test.cpp
  train/gradient_test.cpp
  train/parity_test.cpp)
target_link_libraries(mpi_tests PRIVATE test_support MPI::MPI_CXX)
if(NOT HALOGNN_SANITIZE)
  target_compile_options(unit_tests PRIVATE -O0)
  target_compile_options(mpi_tests PRIVATE -O0)
endif()

# Containers run as root, and tests use more ranks than there are cores. Open MPI leaks by design.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  ASAN_OPTIONS=detect_leaks=0)
foreach(ranks 1 2 3 7)
  add_test(NAME mpi.${ranks}_ranks COMMAND ${MPIEXEC_EXECUTABLE} -np ${ranks} $<TARGET_FILE:mpi_tests>)
  set_tests_properties(mpi.${ranks}_ranks PROPERTIES
    LABELS mpi TIMEOUT 300 ENVIRONMENT "${mpi_environment};OMP_NUM_THREADS=1")
endforeach()
set_tests_properties(mpi.3_ranks PROPERTIES LABELS "mpi;unit")

file(GLOB command_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(file IN LISTS command_tests)
  cmake_path(GET file STEM name)
  add_test(NAME cli.${name} COMMAND ${TEST_PYTHON} -B -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(cli.${name} PROPERTIES
    LABELS cli TIMEOUT 600 ENVIRONMENT "${mpi_environment};HALOGNN=$<TARGET_FILE:halognn>")
endforeach()
