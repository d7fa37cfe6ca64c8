#!/usr/bin/env bash
# Builds for another platform in build-PLATFORM, and runs the unit tests and the parity tests there.
# Usage: test-platform.sh mpich | openmpi5 | arm
# The first two come from conda-forge, by micromamba. Arm's libraries are Debian's, and qemu runs them.
set -euo pipefail
cd "$(dirname "$0")/.."

platform=${1:-}
build=$PWD/build-$platform
root=$build/root
options=(-DHALOGNN_TESTS=ON -DHALOGNN_CUDA=OFF)
emulator=()
export OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

use_conda_mpi() {
  # CMake gives no run path to libraries within the project, so only a link lies there.
  root=${XDG_CACHE_HOME:-$HOME/.cache}/halognn-$platform
  [[ -d $root ]] || micromamba create -q -y -p "$root" -c conda-forge "$1"
  mkdir -p "$build"
  ln -sfn "$root" "$build/root"
  export MPICH_CXX=g++ OMPI_CXX=g++
  options+=(-DMPI_CXX_COMPILER="$root/bin/mpicxx" -DMPIEXEC_EXECUTABLE="$root/bin/mpiexec")
  launcher=("$root/bin/mpiexec")
}

# A private state of apt keeps the foreign packages off this system.
unpack_arm_packages() {
  mkdir -p "$build"/apt/{lists,cache/archives}/partial
  touch "$build/apt/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o APT::Sandbox::User=root
    -o Dir::State::Lists="$build/apt/lists" -o Dir::State::status="$build/apt/status" -o Dir::Cache="$build/apt/cache")
  local wanted
  mapfile -t wanted < <(scripts/packages.sh --list test | grep -e '-dev$' | grep -v xsmm)
  "${apt[@]}" update
  "${apt[@]}" install --download-only -y --no-install-recommends "${wanted[@]}" libc6-dev >/dev/null
  for package in "$build"/apt/cache/archives/*.deb; do dpkg -x "$package" "$root.partial"; done
  find "$root.partial" -type l -lname '/*' | while read -r link; do
    ln -sfn "$root$(readlink "$link")" "$link"
  done
  mv "$root.partial" "$root"
}

use_arm() {
  scripts/packages.sh arm
  [[ -d $root ]] || unpack_arm_packages
  local libraries=$root/usr/lib/aarch64-linux-gnu
  local search=$libraries:$root/lib/aarch64-linux-gnu
  export PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$libraries/pkgconfig
  emulator=(qemu-aarch64 -L "$root" -E "LD_LIBRARY_PATH=$search"
    -E "OMPI_MCA_mca_base_component_path=$libraries/openmpi/lib/openmpi3"
    -E "PMIX_MCA_mca_base_component_path=$libraries/pmix2/lib/pmix"
    -E OMPI_MCA_pml=ob1 -E OMPI_MCA_btl_vader_single_copy_mechanism=none)
  options+=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_SYSROOT="$root"
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
    -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}"=ONLY" -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER
    -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$search" -DCMAKE_CROSSCOMPILING_EMULATOR="$(IFS=';' && echo "${emulator[*]}")"
    -DMPI_CXX_HEADER_DIR="$libraries/openmpi/include" -DMPI_CXX_LIB_NAMES=mpi -DMPI_SKIP_COMPILER_WRAPPER=ON
    -DMPI_mpi_LIBRARY="$libraries/openmpi/lib/libmpi.so" -DHDF5_ROOT="$libraries/hdf5/serial"
    -DHDF5_C_COMPILER_EXECUTABLE=false)
  launcher=(mpirun --oversubscribe)
}

case $platform in
  mpich) use_conda_mpi mpich ;;
  openmpi5)
    use_conda_mpi 'openmpi>=5'
    launcher+=(--map-by :oversubscribe)
    ;;
  arm) use_arm ;;
  *)
    echo "usage: test-platform.sh mpich | openmpi5 | arm" >&2
    exit 2
    ;;
esac

scripts/packages.sh test
cmake --preset release -B "$build" --log-level=WARNING "${options[@]}"
cmake --build "$build" --target halognn unit_tests device_tests mpi_tests
"${emulator[@]}" "$build/halognn" --version
for tests in unit_tests device_tests; do
  timeout 1800 "${emulator[@]}" "$build/tests/$tests" --gtest_brief=1
done
for ranks in 1 3; do
  timeout 1800 "${launcher[@]}" -n "$ranks" "${emulator[@]}" "$build/tests/mpi_tests" --gtest_brief=1 \
    --gtest_filter='Communicator*:*Parity.*:-*EveryCpu*'
done
