# Compiler settings shared by every target, and the helper that declares a folder's library.

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let every checkout use the others' objects.
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1 "${CCACHE}")
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

# A run path that CMake must rewrite on install is padded with an empty entry, the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_library(halognn_options INTERFACE)
target_include_directories(halognn_options INTERFACE "${PROJECT_SOURCE_DIR}")
# Without contraction, scalar code rounds alike on every CPU. Kernels ask for FMA by name.
target_compile_options(halognn_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers -ffp-contract=off>
  "$<$<COMPILE_LANGUAGE:CXX>:-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>")
if(HALOGNN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  # These are slow to compile, and AddressSanitizer stops at the bad access that they foretell.
  list(APPEND sanitizers -fno-sanitize=null,object-size)
  target_compile_options(halognn_options INTERFACE ${sanitizers} -D_GLIBCXX_ASSERTIONS)
  # Under the sanitizers, GCC reports false uses of uninitialised memory inside <regex>.
  target_compile_options(halognn_options INTERFACE -Wno-uninitialized)
  target_link_options(halognn_options INTERFACE ${sanitizers})
endif()

if(HALOGNN_FUZZ)
  target_compile_options(halognn_options INTERFACE -fsanitize=fuzzer-no-link)
endif()

function(halognn_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;SIMD_SOURCES;PUBLIC;PRIVATE")
  add_library(halognn_${name} STATIC ${arg_SOURCES} ${arg_SIMD_SOURCES})
  if(arg_SIMD_SOURCES)
    # Highway includes each of these in itself, once for each instruction set.
    set_source_files_properties(${arg_SIMD_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    target_link_libraries(halognn_${name} PRIVATE halognn_simd)
  endif()
  target_link_libraries(halognn_${name} PUBLIC halognn_options ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Kernels keep vectors in arrays, which needs a size known at compile time: no SVE and no RVV.
add_library(halognn_simd INTERFACE)
target_link_libraries(halognn_simd INTERFACE hwy::hwy)
# Otherwise a loop that chooses between two floats does not vectorise. It changes no value.
target_compile_options(halognn_simd INTERFACE -fno-trapping-math)
target_compile_definitions(halognn_simd INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
if(HALOGNN_SANITIZE)
  # Each instruction set compiles the same source, and the release build tests them all.
  target_compile_definitions(halognn_simd INTERFACE HWY_COMPILE_ONLY_STATIC)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(halognn_simd INTERFACE -march=haswell -maes)
  endif()
endif()
