# What 'cmake --install' puts beside the program, and the packages that 'cpack' makes of it.

set(shared_files share/halognn)
install(DIRECTORY recipes scripts DESTINATION ${shared_files} USE_SOURCE_PERMISSIONS
  PATTERN __pycache__ EXCLUDE
  # These work on a checkout.
  REGEX "scripts/(build|check_includes|cuda-toolkit|fuzz|gpu-check|lint|mutate_cuda|packages|python-env|test|tidy|write_)[^/]*$" EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE CITATION.cff DESTINATION share/doc/halognn)
install(DIRECTORY docs notebooks DESTINATION share/doc/halognn)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The halognn contributors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Trains graph neural networks on the whole graph, across MPI ranks")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It implements DistGNN, on CPUs and GPUs.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, python3-matplotlib")
if(CUDAToolkit_FOUND)
  # NVIDIA's libraries are the GPU host's to provide, and no dependency of the package.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${CUDAToolkit_LIBRARY_DIR}")
endif()
include(CPack)
