# Every dependency comes from the system; scripts/packages.sh names the Debian packages.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(LibArchive REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(CURL 7.84 REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(dnnl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# For libraries that install neither a CMake package nor a pkg-config file.
function(find_plain_library prefix name)
  find_path(${prefix}_INCLUDE_DIR ${name}.h REQUIRED)
  find_library(${prefix}_LIBRARY ${name} REQUIRED)
  add_library(${prefix}::${name} UNKNOWN IMPORTED)
  set_target_properties(${prefix}::${name} PROPERTIES
    IMPORTED_LOCATION "${${prefix}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${${prefix}_INCLUDE_DIR}")
endfunction()
find_plain_library(CSV csv)
find_plain_library(METIS metis)

# libxsmm is absent on Arm, and its 2.x line drops the batch-reduce call that the kernel uses.
if(HALOGNN_XSMM)
  find_library(XSMM_LIBRARY xsmm)
  find_library(XSMM_NOBLAS_LIBRARY xsmmnoblas)
  if(XSMM_LIBRARY AND XSMM_NOBLAS_LIBRARY)
    set(XSMM_LIBRARIES ${XSMM_LIBRARY} ${XSMM_NOBLAS_LIBRARY} ${CMAKE_DL_LIBS} m)
    include(CheckCXXSymbolExists)
    block()
      set(CMAKE_REQUIRED_LIBRARIES ${XSMM_LIBRARIES})
      check_cxx_symbol_exists(libxsmm_smmdispatch_reducebatch_offs libxsmm.h XSMM_USABLE)
    endblock()
  endif()
endif()
