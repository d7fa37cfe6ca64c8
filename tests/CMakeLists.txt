find_package(GTest CONFIG REQUIRED)
include(GoogleTest)
# The system's interpreter comes first, because that is where its package manager puts pytest.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

add_library(test_support STATIC support/dense_model.cpp support/graphs.cpp
  support/random_formula.cpp support/serial_model.cpp support/shared_data.cpp)
target_link_libraries(test_support PUBLIC halognn_train GTest::gmock)
target_compile_definitions(test_support PRIVATE HALOGNN_SHARED="${PROJECT_SOURCE_DIR}/../shared")

add_executable(unit_tests
  aggregate/kernels_test.cpp
  base/base_test.cpp
  comm/stall_judge_test.cpp
  datasets/csv_test.cpp
  datasets/edge_list_test.cpp
  datasets/generator_test.cpp
  datasets/npy_test.cpp
  dense/dense_test.cpp
  dense/products_test.cpp
  dense/wire_test.cpp
  graph/edge_sorter_test.cpp
  graph/graph_test.cpp
  model/model_file_test.cpp
  partition/partition_test.cpp
  partition/vertex_cover_test.cpp
  program/formula_test.cpp
  tasks/metrics_test.cpp
  train/costs_test.cpp)
target_link_libraries(unit_tests PRIVATE test_support halognn_simd GTest::gtest_main)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
gtest_discover_tests(unit_tests DISCOVERY_TIMEOUT 60 PROPERTIES LABELS unit TIMEOUT 300)

add_executable(device_tests
  device/aggregation_test.cpp
  device/attention_test.cpp
  device/layer_ops_test.cpp
  device/learning_test.cpp
  device/message_test.cpp
  device/rounded_products_test.cpp
  device/transfer_test.cpp)
target_link_libraries(device_tests PRIVATE test_support GTest::gtest_main)
set_target_properties(device_tests PROPERTIES UNITY_BUILD ON)

add_executable(mpi_tests
  comm/communicator_test.cpp
  remote/remote_test.cpp
  support/mpi_main.cpp
  support/serial_check.cpp
  tasks/ranking_test.cpp
  train/clones_test.cpp
  train/devices_test.cpp
  train/exchange_modes_test.cpp
  train/formula_test.cpp
  train/gradient_test.cpp
  train/layers_test.cpp
  train/pairs_test.cpp
  train/parity_test.cpp
  train/planning_test.cpp)
set_target_properties(mpi_tests PROPERTIES UNITY_BUILD ON)
target_link_libraries(mpi_tests PRIVATE test_support halognn_remote halognn_simd MPI::MPI_CXX)
if(NOT HALOGNN_SANITIZE)
  target_compile_options(unit_tests PRIVATE -O0)
  target_compile_options(device_tests PRIVATE -O0)
  target_compile_options(mpi_tests PRIVATE -O0)
endif()

if(HALOGNN_FUZZ)
  add_executable(fuzz_parsers fuzz/parsers.cpp)
  target_link_libraries(fuzz_parsers PRIVATE halognn_datasets halognn_model)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
elseif(HALOGNN_SANITIZE)
  add_executable(replay_seeds fuzz/parsers.cpp fuzz/replay.cpp)
  target_link_libraries(replay_seeds PRIVATE halognn_datasets halognn_model)
  set(seeds "${CMAKE_CURRENT_BINARY_DIR}/seeds")
  file(MAKE_DIRECTORY "${seeds}")
  add_test(NAME fuzz.write_seeds WORKING_DIRECTORY "${seeds}"
    COMMAND ${TEST_PYTHON} -B "${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds.py")
  add_test(NAME fuzz.replay_seeds COMMAND replay_seeds "${seeds}")
  set_tests_properties(fuzz.write_seeds PROPERTIES LABELS unit FIXTURES_SETUP seeds)
  set_tests_properties(fuzz.replay_seeds PROPERTIES
    LABELS unit FIXTURES_REQUIRED seeds TIMEOUT 300 ENVIRONMENT OMP_NUM_THREADS=1)
endif()

# Containers run as root, and tests use more ranks than there are cores. Open MPI leaks by design.
# After a rank's error, mpirun would wait a second before it ends the others.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_odls_base_sigkill_timeout=0 ASAN_OPTIONS=detect_leaks=0)
if(TARGET halognn_cuda_objects)
  add_subdirectory(fake_cuda)
  set(fake_cuda_folder "${CMAKE_CURRENT_BINARY_DIR}/fake_cuda")
  add_dependencies(device_tests fake_cuda_module)
  add_dependencies(mpi_tests fake_cuda_module)
endif()

# Runs a test program on `devices`, where cuda is the real back end over the fake.
function(add_device_test name devices labels)
  if(devices MATCHES "cuda|cusparse|nccl" AND NOT fake_cuda_folder)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES
    LABELS "${labels}" TIMEOUT 300
    ENVIRONMENT "${mpi_environment};OMP_NUM_THREADS=1;HALOGNN_TEST_DEVICES=${devices}"
    ENVIRONMENT_MODIFICATION "LD_LIBRARY_PATH=path_list_prepend:${fake_cuda_folder}")
endfunction()

function(add_mpi_test name ranks devices labels)
  add_device_test(mpi.${name} ${devices} "${labels}"
    ${MPIEXEC_EXECUTABLE} -np ${ranks} $<TARGET_FILE:mpi_tests> ${ARGN})
endfunction()

function(add_remote_test name clients served labels filter)
  math(EXPR ranks "${clients} + 1")
  add_mpi_test(remote.${name} ${ranks} ${served} "${labels}" --gtest_filter=${filter})
  if(TEST mpi.remote.${name})
    set_property(TEST mpi.remote.${name} APPEND PROPERTY ENVIRONMENT HALOGNN_TEST_SERVER=${served})
  endif()
endfunction()

add_device_test(device.cpu cpu unit device_tests)
add_device_test(device.fake_cuda cuda unit device_tests)
add_device_test(device.fake_cuda.cusparse cusparse unit device_tests --gtest_filter=Agg*)
# Three ranks run everything on each device. Other counts add what only they have: no exchange at
# all, a single peer, and empty shards.
set(long_sweeps *EveryCpu*:RandomFormulas.*:*ForEachOperator*:*WithNormsActivations*:*KindOfInput)
set(other_precisions *Parity.Losses*:Devices.*)
add_mpi_test(1_rank 1 cpu mpi)
add_mpi_test(2_ranks 2 cpu mpi --gtest_filter=*Parity.*:-*EveryCpu*)
add_mpi_test(3_ranks 3 cpu "mpi;unit" --gtest_filter=-*EveryCpu*)
add_mpi_test(3_ranks.every_kernel 3 cpu mpi --gtest_filter=*EveryCpu*)
add_mpi_test(7_ranks 7 cpu mpi --gtest_filter=-${long_sweeps}:${other_precisions})
add_mpi_test(fake_cuda.1_rank 1 cuda mpi --gtest_filter=-${long_sweeps})
add_mpi_test(fake_cuda.3_ranks 3 nccl mpi --gtest_filter=-*EveryCpu*)
add_mpi_test(fake_cuda.beside_2_cpu_ranks 3 cpu,cuda,cpu mpi --gtest_filter=*Parity.Gradients*:*Exchange*)

set(remote_parity "Remote*:*Parity.Gradients*")
add_remote_test(1_client 1 cpu "mpi;unit" ${remote_parity})
add_remote_test(3_clients 3 cpu mpi -${long_sweeps}:${other_precisions})
add_remote_test(fake_cuda.3_clients 3 cuda mpi ${remote_parity})

file(GLOB command_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(file IN LISTS command_tests)
  cmake_path(GET file STEM name)
  add_test(NAME cli.${name} COMMAND ${TEST_PYTHON} -B -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(cli.${name} PROPERTIES
    LABELS cli TIMEOUT 600
    ENVIRONMENT "${mpi_environment};HALOGNN=$<TARGET_FILE:halognn>;FAKE_CUDA=${fake_cuda_folder}")
endforeach()

# The wheel's objects come from ccache only if the flags are the same.
add_test(NAME python.package COMMAND "${PROJECT_SOURCE_DIR}/scripts/test-python.sh")
set_tests_properties(python.package PROPERTIES
  LABELS python TIMEOUT 1200 COST 100
  ENVIRONMENT "SKBUILD_CMAKE_DEFINE=CMAKE_COMPILE_WARNING_AS_ERROR=$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>")
