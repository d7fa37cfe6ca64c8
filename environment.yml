# Builds halognn without root; see docs/installing.md.
name: halognn
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config
  - openmpi
  - libhwloc
  - libxml2-devel # The pkg-config file of hwloc asks for it.
  - onednn >=3 omp*
  - libhwy
  - metis
  - hdf5 * nompi*
  - libarchive
  - libcurl
  - icu
  - zlib
  - xxhash
  - cli11
  - fast_float
  - fmt
  - nlohmann_json
  - tomlplusplus
  # For the plots and the artifact.
  - python >=3.11
  - matplotlib-base
