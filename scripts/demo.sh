#!/usr/bin/env bash
# Builds halognn, then generates a graph, partitions it, trains on 2 ranks and predicts, in demo/.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh
PATH=$PWD/build:$PATH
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
