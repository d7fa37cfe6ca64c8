#!/usr/bin/env bash
# Checks format, includes and types, and runs the static analysers.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh test lint
tools=build/lint-tools
[[ -x $tools/bin/mypy ]] || {
  /usr/bin/python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet ruff==0.6.9 mypy==1.11.2
}

files() { git ls-files --cached --others --exclude-standard -z -- "$@"; }

"$tools/bin/python" scripts/check_includes.py
files '*.h' '*.cpp' '*.cu' | xargs -0 clang-format-14 --dry-run --Werror
files '*.sh' '*.sbatch' .ci/run scripts/artifact/run scripts/measure/run | xargs -0 shellcheck
"$tools/bin/ruff" format --check --quiet
"$tools/bin/ruff" check --quiet
MYPYPATH=python "$tools/bin/mypy" --python-executable "$(scripts/python-env.sh)/bin/python" scripts python

# This preset joins each folder's sources, so library headers are parsed once and not for each file.
cmake --preset sanitize --log-level=WARNING >/dev/null
"$tools/bin/python" scripts/tidy.py build-sanitize
echo "lint: clean"
