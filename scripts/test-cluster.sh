#!/usr/bin/env bash
# Starts four hosts and a Slurm on this machine, tests jobs on them, and takes them down again.
# It needs root, and build/halognn. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh test cluster
export HALOGNN=$PWD/build/halognn OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
exec /usr/bin/python3 -B -m pytest -p no:cacheprovider tests/cluster "$@"
