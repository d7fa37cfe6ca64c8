#!/usr/bin/env bash
# Generates a graph, partitions it, trains on 2 ranks and predicts, in ./demo. In a checkout it first
# builds halognn.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")

if [[ -e $root/CMakeLists.txt ]]; then
  "$root/scripts/build.sh"
  PATH=$root/build:$PATH
else
  PATH=$root/../../bin:$PATH
fi
mkdir -p demo
cd demo

launch=(mpirun -np 2 --oversubscribe --bind-to none)
((EUID != 0)) || launch+=(--allow-run-as-root)

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

show halognn generate --like arxiv --scale 0.2 -o graph.h5 --force
show halognn partition graph.h5 --parts 2 -o parts --force
show "${launch[@]}" halognn train parts -o run --epochs 60 --force
show "${launch[@]}" halognn predict run parts -o predictions.csv --force
show head -n 4 predictions.csv
