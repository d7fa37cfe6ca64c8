cmake_minimum_required(VERSION 3.25)
# FindHDF5 needs the C language.
project(halognn VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(HALOGNN_TESTS "Build the tests" OFF)
option(HALOGNN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HALOGNN_FUZZ "Build the parsers for libFuzzer, which needs Clang" OFF)
option(HALOGNN_XSMM "Build the libxsmm kernel if the library is installed" ON)
set(HALOGNN_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO if a toolkit is found")

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Lowest first. A folder may include only those before it; scripts/check_includes.py reads this.
set(HALOGNN_FOLDERS base comm/mpi graph datasets partition dense aggregate device comm remote
  program model tasks train tune predict bench cli)
foreach(folder IN LISTS HALOGNN_FOLDERS)
  add_subdirectory(${folder})
endforeach()
include(cmake/Cuda.cmake)
include(cmake/Packaging.cmake)

if(HALOGNN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
