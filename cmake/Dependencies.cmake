# Every dependency comes from the system; scripts/packages.sh names the Debian packages.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(LibArchive REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(CURL 7.84 REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(ZLIB REQUIRED)
find_package(dnnl CONFIG REQUIRED)
# Any other runtime would start a second pool of threads, which ignores --threads.
if(NOT DNNL_CPU_THREADING_RUNTIME MATCHES "^(OMP|SEQ)$")
  message(FATAL_ERROR "The oneDNN in ${dnnl_DIR} uses ${DNNL_CPU_THREADING_RUNTIME} threads. "
    "Point dnnl_DIR to one that was built with DNNL_CPU_RUNTIME=OMP or SEQ.")
endif()
find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# METIS installs neither a CMake package nor a pkg-config file.
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
add_library(METIS::metis UNKNOWN IMPORTED)
set_target_properties(METIS::metis PROPERTIES
  IMPORTED_LOCATION "${METIS_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${METIS_INCLUDE_DIR}")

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
