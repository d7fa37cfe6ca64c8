#!/usr/bin/env bash
# The entry point of the bundle that gpu-check.sh builds. It ends with one table, and keeps each
# step's output in ./gpu-check-logs.
# Usage: run [--rehearse]    --rehearse puts the fake in the GPU's place, and uses tiny graphs.
set -uo pipefail
bundle=$(cd "$(dirname "$0")" && pwd)
logs=$PWD/gpu-check-logs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$logs"
python=${PYTHON:-python3}

libraries=$bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# A stand-in, its scale, the model, its depth and width, and its norm.
workloads=("arxiv 1 sage 3 256 none" "arxiv 1 sage 3 256 batch" "arxiv 1 gat 3 128 none"
  "reddit 1 sage-gcn 2 16 none" "products 0.25 sage-gcn 3 256 none")
epochs=20
peer_device=cuda
case ${1:-} in
  "") ;;
  --rehearse)
    libraries=$bundle/fake:$libraries
    workloads=("arxiv 0.01 gat 3 32 batch" "products 0.001 sage-gcn 3 32 none")
    epochs=3
    peer_device=cpu
    ;;
  *) echo "usage: $0 [--rehearse]" >&2 && exit 2 ;;
esac

# PyTorch's wheels carry NVIDIA's libraries, for a host that has no toolkit.
wheels=$("$python" -c 'import nvidia; print(*nvidia.__path__)' 2>/dev/null)
for folder in /usr/local/cuda/lib64 ${wheels:+"$wheels"/*/lib}; do
  libraries+=:$folder
done

# Only our programs get the bundle's libraries.
ours=(timeout 300 env "LD_LIBRARY_PATH=$libraries" "PATH=$bundle/bin:$PATH" HALOGNN_TEST_DEVICES=cuda
  "GTEST_FILTER=-*EveryCpu*" "HALOGNN_SHARED=$bundle/share" "OPAL_PKGDATADIR=$bundle/share/openmpi"
  "OMPI_MCA_mca_base_component_path=$bundle/mca/openmpi"
  "PMIX_MCA_mca_base_component_path=$bundle/mca/pmix" OMPI_MCA_plm=isolated "OMPI_MCA_btl=self,vader"
  OMPI_MCA_btl_vader_single_copy_mechanism=none)
on_ranks=(OMP_NUM_THREADS=1 mpirun --allow-run-as-root --oversubscribe --bind-to none -np)

table=()
failures=0
row() {
  table+=("$(printf '| %-58s | %s' "$1" "$2")")
  echo "    $2" >&2
}
value_of() { sed -n "s/^  \"$1\": \"\?\([^\"]*[^\",]\).*/\1/p" "$2"; }

# Runs a step, and leaves its output in $log.
step() {
  echo "$1" >&2
  log=$logs/${1//[^A-Za-z0-9]/-}.log
  "${@:2}" >"$log" 2>&1 && return
  row "$1" "FAILED; see $log"
  tail -n 20 "$log" >&2
  failures=$((failures + 1))
  return 1
}

check() {
  step "$@" || return
  if grep -q SKIPPED "$log"; then row "$1" "passed, with some skipped"; else row "$1" passed; fi
}

train() { "${ours[@]}" halognn train "$work/data.h5" -o "$work/$1" --force --device cuda "${@:2}"; }
generate() { "${ours[@]}" halognn generate --like "$1" --scale "$2" -o "$work/data.h5" --force; }
start_up() { generate arxiv 0.02 && train first --epochs 10; }
repeats() { train second --epochs 10 && cmp "$work"/{first,second}/model.safetensors; }

run_tests() {
  check "A repeated run gives the same bytes" repeats
  check "Device tests" "${ours[@]}" device_tests
  check "Sums by cuSPARSE" "${ours[@]}" HALOGNN_TEST_DEVICES=cuda-fast device_tests '--gtest_filter=Agg*'
  check "Parity and training tests, 1 rank" "${ours[@]}" "${on_ranks[@]}" 1 mpi_tests
  check "Parity and training tests, 3 ranks" "${ours[@]}" "${on_ranks[@]}" 3 mpi_tests
  check "The same, 1 GPU rank and 2 CPU ranks" \
    "${ours[@]}" HALOGNN_TEST_DEVICES=cuda,cpu "${on_ranks[@]}" 3 mpi_tests
  for clients in 1 3; do
    check "Parity through a server, $clients client(s)" "${ours[@]}" HALOGNN_TEST_SERVER=cuda \
      "${on_ranks[@]}" $((clients + 1)) mpi_tests '--gtest_filter=*Parity.Gradients*'
  done
  if [[ $peer_device == cpu ]]; then
    row "Over 2^31 entries; compute-sanitizer" "not run: they need a GPU"
    return
  fi
  check "A matrix of over 2^31 entries" \
    "${ours[@]}" device_tests --gtest_also_run_disabled_tests '--gtest_filter=*DISABLED*'
  for tool in memcheck initcheck; do
    if sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer); then
      check "compute-sanitizer $tool" \
        "${ours[@]}" "$sanitizer" --tool "$tool" --error-exitcode 1 "$bundle/bin/device_tests"
      check "compute-sanitizer $tool, layers" "${ours[@]}" "${on_ranks[@]}" 1 "$sanitizer" \
        --tool "$tool" --error-exitcode 1 "$bundle/bin/mpi_tests" '--gtest_filter=*WideMixed*:*KindOfInput'
    else
      row "compute-sanitizer $tool" "not run: it is not installed"
    fi
  done
}

# PyG's epoch with the fastest form of the graph that runs; the edge list may not fit.
pyg_seconds() {
  for form in csr torch-sparse edge-index; do
    timeout 120 "$python" "$bundle/time_peer.py" pyg "$work/data.h5" --device "$peer_device" \
      --adjacency "$form" "$@" 2>>"$logs/pyg.log" | value_of epoch_seconds -
  done | sort -g | head -n 1
}

time_workload() {
  local name="$1 x$2 stand-in, $3, norm $6"
  local flags=(--model "$3" --layers "$4" --hidden "$5" --norm "$6" --epochs "$epochs")
  step "$name, generating" generate "$1" "$2" || return
  local pyg
  pyg=$(pyg_seconds "${flags[@]}")
  for math in reproducible fast; do
    step "$name, $math" train timed "${flags[@]}" --eval-every 0 --gpu-math "$math" || continue
    row "$name, $math" "$(awk -v ours="$(value_of epoch_seconds "$work/timed/summary.json")" \
      -v pyg="$pyg" 'BEGIN {
        printf "%.1f ms an epoch; ", 1000 * ours
        if (pyg) printf "PyG %.1f ms, %.2fx ours", 1000 * pyg, pyg / ours
        else printf "PyG did not run" }')"
  done
}

time_tenants() {
  generate arxiv "$1" && train tenants --model sage --layers 3 --hidden 256 --epochs 5 || return
  local bench=(halognn bench inference "$work/tenants" "$work/data.h5" --seconds 1 --device)
  "${ours[@]}" "${on_ranks[@]}" 4 "${bench[@]}" cuda &&
    "${ours[@]}" "${on_ranks[@]}" 4 "${bench[@]}" remote : -np 1 halognn serve --device cuda
}

if step "Start-up" start_up; then
  row Device "$(value_of device "$work/first/summary.json")"
  [[ $peer_device == cuda ]] || row "This is a rehearsal" "no GPU ran, and the times mean nothing"
  run_tests
  for workload in "${workloads[@]}"; do
    read -ra fields <<<"$workload"
    time_workload "${fields[@]}"
  done
  read -r _ scale _ <<<"${workloads[0]}"
  check "Inference by 1, 2 and 4 tenants, local and remote" time_tenants "$scale"
fi
printf '%s\n' "" "${table[@]}"
((failures == 0))
