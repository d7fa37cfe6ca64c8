# The real CUDA back end over a host-side fake of NVIDIA's libraries. It links none of them.
#
# The fake takes the place of the runtime, cuSPARSE, cuBLAS and NCCL, and runs the real kernel
# bodies on the host. It checks shapes, index widths, alignment and workspaces, and that the ranks'
# calls to NCCL match in order and count. It refuses host pointers, faults on host reads of GPU
# memory, fills fresh memory with NaN, and runs queued work only when a wait depends on it.
# scripts/mutate_cuda.py shows that this catches a missing wait or a wrong leading dimension.
#
# It cannot show how NVIDIA's libraries really behave, what nvcc makes of a kernel, a race among a
# warp's threads, or whether a GPU's own NaN survives rounding. All but the last are left to
# scripts/gpu-check.sh, on a real GPU.

add_library(fake_cuda OBJECT
  cublas.cpp cusparse.cpp graphs.cpp launcher.cpp memory.cpp nccl.cpp runtime.cpp streams.cpp)
target_link_libraries(fake_cuda PUBLIC halognn_cuda_objects)
set_target_properties(fake_cuda PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

# With this folder on LD_LIBRARY_PATH, --device cuda opens this module in the real one's place.
add_library(fake_cuda_module MODULE)
target_link_libraries(fake_cuda_module PRIVATE fake_cuda halognn_cuda_objects)
target_link_options(fake_cuda_module PRIVATE LINKER:--no-undefined)
set_target_properties(fake_cuda_module PROPERTIES OUTPUT_NAME halognn_cuda)
# The back end opens NCCL by its name, and so finds the same module.
file(CREATE_LINK libhalognn_cuda.so "${CMAKE_CURRENT_BINARY_DIR}/libnccl.so.2" SYMBOLIC)

add_executable(fake_cuda_tests back_end_test.cpp strictness_test.cpp)
target_link_libraries(fake_cuda_tests PRIVATE fake_cuda halognn_cuda_objects test_support GTest::gtest_main)
set_target_properties(fake_cuda_tests PROPERTIES UNITY_BUILD ON)
target_compile_options(fake_cuda_tests PRIVATE -O0)
gtest_discover_tests(fake_cuda_tests DISCOVERY_TIMEOUT 60 PROPERTIES LABELS unit TIMEOUT 300)
