#!/usr/bin/env bash
# Fuzzes every parser, or those named. Usage: fuzz.sh [SECONDS_EACH [TARGET...]]
# What it learns stays in build-fuzz/corpus, and an input that fails in build-fuzz/TARGET-crash-*.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-120}

scripts/packages.sh test fuzz
cmake --preset fuzz --log-level=WARNING
cmake --build --preset fuzz
mkdir -p build-fuzz/corpus
cd build-fuzz/corpus
/usr/bin/python3 -B ../../tests/fuzz/seeds.py
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(*)

fuzz() {
  # The limit on one allocation catches a size that only a header claims.
  if HALOGNN_FUZZ_TARGET=$2 OMP_NUM_THREADS=1 TMPDIR=/dev/shm HALOGNN_PYTHON=true \
    ../tests/fuzz_parsers "$2" -max_total_time="$1" -seed="$1" \
    -max_len=4096 -timeout=20 -malloc_limit_mb=256 -artifact_prefix="../$2-" 2>"../$2.log"; then
    echo "$2: $(tail -n 1 "../$2.log")"
  else
    tail -n 60 "../$2.log" >&2
    return 1
  fi
}
export -f fuzz
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$@"' fuzz "$seconds"
