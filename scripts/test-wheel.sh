#!/usr/bin/env bash
# Runs the README's Python example in a minimal Debian that has only Python and the packages that
# the README names. It needs root. Usage: test-wheel.sh WHEEL
set -euo pipefail
wheel=$(realpath "$1")
cd "$(dirname "$0")/.."

scripts/packages.sh test wheel
packages=$(sed -n '/^    apt install/,/^$/p' README.md | grep -oE '[a-z0-9-]+' | tail -n +3 | paste -sd ,)
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
debootstrap --variant=minbase --include="python3-venv,$packages" bookworm "$root" >/dev/null
"$(scripts/python-env.sh)/bin/pip" download --quiet --dest "$root/wheels" "$wheel"
sed -n '/^...python$/,/^...$/p' README.md | sed '1d;$d' >"$root/example.py"
unshare --mount --net --pid --fork --mount-proc="$root/proc" chroot "$root" env -i PATH=/usr/bin sh -ec '
  python3 -m venv /venv
  /venv/bin/pip install --quiet --no-index --find-links /wheels halognn
  /venv/bin/python /example.py'
