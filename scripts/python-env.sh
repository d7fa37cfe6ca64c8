#!/usr/bin/env bash
# Makes a virtual environment with what the package's tests and mypy need, and prints its folder.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$PWD/build/python
wanted=tests/python/requirements.txt
if ! cmp --quiet "$wanted" "$folder/requirements.txt"; then
  /usr/bin/python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --no-compile --requirement "$wanted" >&2
  cp "$wanted" "$folder"
fi
echo "$folder"
