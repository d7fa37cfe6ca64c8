#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing. Usage: packages.sh [--list] [GROUP...]
set -euo pipefail

packages=(
  g++ ccache cmake ninja-build pkg-config openmpi-bin libopenmpi-dev libhwloc-dev libdnnl-dev
  ocl-icd-opencl-dev # oneDNN's CMake package asks for OpenCL, even on CPUs.
  libhwy-dev libmetis-dev libhdf5-dev libarchive-dev zlib1g-dev libxxhash-dev libcli11-dev
  libfmt-dev nlohmann-json3-dev libfast-float-dev libcurl4-openssl-dev ca-certificates
  libtomlplusplus-dev libicu-dev
)
if [[ $(uname -m) == x86_64 ]]; then
  packages+=(libxsmm-dev)
fi
for group in "$@"; do
  case $group in
    test)
      packages+=(libgtest-dev libgmock-dev openssl procps strace time python3-{h5py,matplotlib,numpy,pytest,scipy,sklearn,venv})
      ;;
    fuzz) packages+=(clang-22 libclang-rt-22-dev libomp-22-dev) ;;
    lint) packages+=(git clang-format-14 clang-tidy-22 shellcheck python3-venv) ;;
    package) packages+=(dpkg-dev file) ;;
    python) packages+=(python3-venv) ;;
    install) packages+=(debootstrap git) ;;
    bundle) packages+=(xz-utils) ;;
    arm) packages+=(g++-aarch64-linux-gnu qemu-user) ;;
    cluster) packages+=(iproute2 munge slurm-client slurmctld slurmd) ;;
    --list) only_list=1 ;;
    *)
      echo "packages.sh: unknown group '$group'; use test, fuzz, lint, package, python, install, bundle, arm or cluster" >&2
      exit 2
      ;;
  esac
done

if [[ -v only_list ]]; then
  printf '%s\n' "${packages[@]}"
  exit 0
fi
if ! command -v dpkg-query >/dev/null; then
  echo "This system has no dpkg. Install your distribution's equivalents of: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
    missing+=("$package")
  fi
done
if ((${#missing[@]} > 0)); then
  echo "Installing ${missing[*]}" >&2
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
fi
