# The CUDA back end: a module that halognn opens for --device cuda, so halognn links no NVIDIA library.

# The two pass C++ objects to each other, so each must refuse the other from another version.
file(GLOB shared_headers aggregate/*.h base/*.h dense/*.h device/*.h graph/csr.h)
set(interface "")
foreach(header IN LISTS shared_headers)
  file(SHA1 "${header}" hash)
  string(SHA1 interface "${interface}${hash}")
endforeach()
set_source_files_properties(device/open.cpp device/cuda/cuda_device.cpp
  DIRECTORY . device PROPERTIES COMPILE_DEFINITIONS HALOGNN_GPU_INTERFACE="${interface}")

set(cuda_module "${PROJECT_BINARY_DIR}/libhalognn_cuda.so")
if(HALOGNN_CUDA STREQUAL "AUTO")
  find_package(CUDAToolkit 12 QUIET)
elseif(HALOGNN_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
endif()
if(CUDAToolkit_FOUND AND NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
# nvcc refuses a host compiler that is newer than it knows, and a toolkit may lack nvcc altogether.
if(CUDAToolkit_FOUND AND NOT HALOGNN_SANITIZE)
  set(trial "${PROJECT_BINARY_DIR}/CMakeFiles/cuda_trial.cu")
  file(WRITE "${trial}" "__global__ void nothing() {}\n")
  separate_arguments(trial_flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS} $ENV{CUDAFLAGS}")
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND trial_flags -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
  elseif(DEFINED ENV{CUDAHOSTCXX})
    list(APPEND trial_flags -ccbin "$ENV{CUDAHOSTCXX}")
  endif()
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" ${trial_flags} -std=c++20 -c "${trial}" -o "${trial}.o"
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(NOT status EQUAL 0)
    string(SUBSTRING "${status}: ${complaint}" 0 600 complaint)
    set(cause "${CMAKE_CUDA_COMPILER} cannot compile (${complaint})")
    if(NOT HALOGNN_CUDA STREQUAL "AUTO")
      message(FATAL_ERROR "${cause}\nSet CMAKE_CUDA_HOST_COMPILER, or pass -DHALOGNN_CUDA=OFF.")
    endif()
    message(WARNING "${cause}\nSo this build is for CPUs alone. -DHALOGNN_CUDA=OFF skips the trial.")
    set(CUDAToolkit_FOUND OFF)
  endif()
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

# Code for 8.0 also runs on 8.6 and 8.9. Later GPUs compile the PTX of 90, but only with a driver that
# is as new as the toolkit.
set(architectures 75-real 80-real 90)
if(CUDAToolkit_VERSION VERSION_LESS 13)
  list(PREPEND architectures 70-real)
endif()
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND architectures 100-real 120-real)
endif()
set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPUs to compile for")
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
# CMake 3.25.1 does not know nvcc's flag for C++20, and would stop at its first test.
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

add_library(halognn_cuda MODULE device/cuda/launcher.cu)
set_target_properties(halognn_cuda PROPERTIES CUDA_STANDARD 20)
list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
target_compile_definitions(halognn_cuda PRIVATE HALOGNN_CUDA_ARCHITECTURES="${architectures}")
# Without FMA, Adam and the wire formats round as they do on CPUs.
target_compile_options(halognn_cuda PRIVATE --expt-relaxed-constexpr --fmad=false -lineinfo --threads=0)
target_link_libraries(halognn_cuda PRIVATE halognn_cuda_objects CUDA::cudart CUDA::cublas CUDA::cusparse)
target_link_options(halognn_cuda PRIVATE LINKER:--no-undefined)
add_dependencies(halognn halognn_cuda)
set_target_properties(halognn PROPERTIES CUDA_MODULE "a module for ${CUDAToolkit_VERSION}")
install(TARGETS halognn_cuda DESTINATION lib/halognn)
