# The CUDA back end: a module that halognn opens for --device cuda, so halognn links no NVIDIA library.

set(cuda_module "${PROJECT_BINARY_DIR}/libhalognn_cuda.so")
if(HALOGNN_CUDA STREQUAL "AUTO")
  find_package(CUDAToolkit 12 QUIET)
elseif(HALOGNN_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
endif()
if(NOT CUDAToolkit_FOUND)
  message(STATUS "Building without the CUDA back end")
  file(REMOVE "${cuda_module}")
  return()
endif()

# All but the launcher is plain C++, which the tests link against a simulator as well.
file(GLOB cuda_sources CONFIGURE_DEPENDS
  base/cuda/*.cpp dense/cuda/*.cpp aggregate/cuda/*.cpp device/cuda/*.cpp)
add_library(halognn_cuda_objects OBJECT ${cuda_sources})
target_include_directories(halognn_cuda_objects SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS} ${ICU_INCLUDE_DIRS})
target_link_libraries(halognn_cuda_objects PUBLIC halognn_options fmt::fmt OpenMP::OpenMP_CXX)
set_target_properties(halognn_cuda_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
if(HALOGNN_SANITIZE)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
# Later GPUs compile the last one's PTX.
set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 89-real 90 CACHE STRING "GPUs to compile for")
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
# CMake 3.25.1 does not know nvcc's flag for C++20, and would stop at its first test.
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

add_library(halognn_cuda MODULE device/cuda/launcher.cu)
set_target_properties(halognn_cuda PROPERTIES CUDA_STANDARD 20 )
# Without FMA, Adam and the wire formats round as they do on CPUs.
target_compile_options(halognn_cuda PRIVATE --expt-relaxed-constexpr --fmad=false -lineinfo)
target_link_libraries(halognn_cuda PRIVATE halognn_cuda_objects CUDA::cudart CUDA::cublas CUDA::cusparse)
target_link_options(halognn_cuda PRIVATE LINKER:--no-undefined)
add_dependencies(halognn halognn_cuda)
set_target_properties(halognn PROPERTIES CUDA_MODULE "a module for ${CUDAToolkit_VERSION}")
install(TARGETS halognn_cuda DESTINATION lib/halognn)
