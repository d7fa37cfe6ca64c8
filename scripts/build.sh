#!/usr/bin/env bash
# Installs what is missing and builds build/halognn. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh
cmake --preset release --log-level=WARNING "$@"
cmake --build --preset release --target halognn
