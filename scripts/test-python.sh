#!/usr/bin/env bash
# Builds the wheel, installs it, and tests the installed package. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh test
python=$(scripts/python-env.sh)/bin/python
rm -rf build/wheel
# With the compiler and the depth of folder of the usual build, ccache has every object already.
CC=cc CXX=c++ "$python" -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir build/wheel \
  --config-settings build-dir=build-wheel --config-settings cmake.define.HALOGNN_CUDA=OFF .
"$python" -m pip install --quiet --no-deps --force-reinstall build/wheel/*.whl
"$python" -m pytest -q -p no:cacheprovider tests/python "$@"
