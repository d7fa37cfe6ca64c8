#!/usr/bin/env bash
# The entry point of the bundle that gpu-check.sh builds. It ends with two tables, and keeps each
# step's output in ./gpu-check-logs.
# Usage: run [--rehearse]    --rehearse puts the fake in the GPU's place, and uses tiny graphs.
#
# It runs the tests on the GPU, and then times the workloads and inference by several tenants, in
# five or six minutes. All ranks share one GPU, so it shows nothing of a job on several.
#
# The workloads' graphs are synthetic stand-ins. A time is the median epoch of one run without
# evaluation, which has 20 epochs on the GPU and 5 on the host's CPUs. If python3, or $PYTHON, has
# PyTorch Geometric and h5py, time_gpu_peer.py times that on the same GPU in the same precisions.
set -uo pipefail
bundle=$(cd "$(dirname "$0")" && pwd)
logs=$PWD/gpu-check-logs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$logs"
cd "$work" || exit
python=${PYTHON:-python3}

libraries=$bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
declare -A scales=([arxiv]=1 [reddit]=1 [products]=0.25)
workloads=("arxiv arxiv.h5 --model sage --layers 3 --hidden 256"
  "reddit reddit.h5 --model sage-gcn --layers 2 --hidden 16"
  "products products.h5 --model sage-gcn --layers 3 --hidden 256"
  "deep arxiv.h5 --model gcn --layers 5 --hidden 256 --norm layer --residual --dropout 0.2"
  "gat arxiv.h5 --model gat --layers 3 --hidden 128")
declare -A modes=([fp32]="--device cuda" [tf32]="--device cuda --gpu-math fast"
  [mixed]="--device cuda --precision mixed" [cusparse]="--device cuda --gpu-math fast --gpu-kernel cusparse"
  [cpu]="--device cpu")
epochs=20
peer_device=cuda
case ${1:-} in
  "") ;;
  --rehearse)
    libraries=$bundle/fake:$libraries
    scales=([arxiv]=0.005)
    workloads=("gat arxiv.h5 --model gat --layers 2 --hidden 16")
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
ours=(timeout 200 env "LD_LIBRARY_PATH=$libraries" "PATH=$bundle/bin:$PATH" HALOGNN_TEST_DEVICES=cuda
  "GTEST_FILTER=-*EveryCpu*" "HALOGNN_SHARED=$bundle/share" "OPAL_PKGDATADIR=$bundle/share/openmpi"
  "OMPI_MCA_mca_base_component_path=$bundle/mca/openmpi"
  "PMIX_MCA_mca_base_component_path=$bundle/mca/pmix" OMPI_MCA_plm=isolated "OMPI_MCA_btl=self,vader"
  OMPI_MCA_btl_vader_single_copy_mechanism=none)
alone=("${ours[@]}" OMP_NUM_THREADS=1)
on_ranks=(mpirun --allow-run-as-root --oversubscribe --bind-to none -np)
# NCCL refuses two ranks on one GPU unless they seem to be on two hosts, which talk over loopback.
# That shows that the exchange is right, and says nothing of its speed.
# shellcheck disable=SC2016
on_two_hosts=(NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 "${on_ranks[@]}" 2
  sh -c 'NCCL_HOSTID=$OMPI_COMM_WORLD_RANK exec "$@"' sh)

row() { printf '| %-58s | %s\n' "$1" "$2" | tee -a checks >&2; }
value_of() { sed -n "s/^  \"$1\": \"\?\([^\"]*[^\",]\).*/\1/p" "$2"; }

# Runs a step, and leaves its output in $log.
step() {
  log=$logs/${1//[^A-Za-z0-9]/-}.log
  "${@:2}" >"$log" 2>&1 && return
  row "$1" "FAILED; see $log"
  tail -n 20 "$log" >&2
  return 1
}

check() {
  local start=$SECONDS
  step "$@" || return
  row "$1" "passed in $((SECONDS - start)) s$(grep -q SKIPPED "$log" && echo ", with some skipped")"
}

train() { "${alone[@]}" halognn train "$1" -o "$2" --force "${@:3}"; }
start_up() {
  "${ours[@]}" halognn generate --like arxiv --scale 0.005 -o small.h5 &&
    train small.h5 first --device cuda --epochs 10
}
repeats() { train small.h5 second --device cuda --epochs 10 && cmp {first,second}/model.safetensors; }

# Trains a task on the CPU, and on the GPU in both precisions, and compares the last losses.
agrees() {
  for mode in cpu fp32 mixed; do
    # shellcheck disable=SC2086
    train "$bundle/share/$1/data.h5" "$1-$mode" --epochs 6 --hidden 8 "${@:2}" ${modes[$mode]} || return
    value_of final_loss "$1-$mode/summary.json" >>"$1.losses"
  done
  awk '{ print } NR == 1 { cpu = $1 } ($1 / cpu - 1) ^ 2 > (NR == 2 ? 1e-4 : 0.03) ^ 2 { exit 1 }' "$1.losses"
}
typed_jobs() {
  agrees classes --model gat --heads 2 --norm batch --inductive --clip 0.5 &&
    agrees regression --model gin --residual && agrees links --model lightgcn --loss bpr &&
    agrees friends --decoder mlp && agrees ratings --model rgcn --bases 2
}

nccl_job() {
  local job=(halognn train small.h5 --model gat --norm batch --epochs 10 --device cuda)
  "${alone[@]}" "${on_two_hosts[@]}" "${job[@]}" -o nccl --gpu-exchange nccl &&
    "${alone[@]}" "${on_ranks[@]}" 2 "${job[@]}" -o host && cmp {nccl,host}/model.safetensors
}

sanitize() {
  local sanitizer
  if ! sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer); then
    row "compute-sanitizer $1" "not run: it is not installed"
    return
  fi
  local under=("$sanitizer" --tool "$1" --error-exitcode 1)
  check "compute-sanitizer $1, operations" "${alone[@]}" "${under[@]}" "$bundle/bin/device_tests" &
  # On one rank a parity case's two partitions are the same, so every second test will do.
  check "compute-sanitizer $1, parity" "${alone[@]}" GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=0 \
    "${on_ranks[@]}" 1 "${under[@]}" "$bundle/bin/mpi_tests" \
    '--gtest_filter=*Parity.Gradients*:*Parity.Losses*' &
  wait
}

# They share the GPU. NCCL's kernels spin while they wait for a peer, so its checks run by themselves.
run_checks() {
  check "A repeated run gives the same bytes" repeats &
  check "Device tests" "${alone[@]}" device_tests &
  check "Sums by cuSPARSE" "${alone[@]}" HALOGNN_TEST_DEVICES=cusparse device_tests '--gtest_filter=Agg*' &
  check "Parity and training tests, 1 rank" "${alone[@]}" "${on_ranks[@]}" 1 mpi_tests &
  check "Every task on several types of node" typed_jobs &
  if [[ $peer_device == cuda ]]; then
    check "A matrix of over 2^31 entries" \
      "${ours[@]}" device_tests --gtest_also_run_disabled_tests '--gtest_filter=*DISABLED*' &
    sanitize memcheck &
    sanitize initcheck &
  else
    row "Over 2^31 entries; compute-sanitizer" "not run: they need a GPU"
  fi
  wait
  local parity='--gtest_filter=*Parity.Gradients*:*Exchange*:Devices.*'
  check "Parity and training tests, 3 ranks" "${alone[@]}" "${on_ranks[@]}" 3 mpi_tests &
  check "Parity, 1 GPU rank and 2 CPU ranks" \
    "${alone[@]}" HALOGNN_TEST_DEVICES=cuda,cpu "${on_ranks[@]}" 3 mpi_tests "$parity" &
  check "Parity through a server, 3 clients" "${alone[@]}" HALOGNN_TEST_SERVER=cuda \
    "${on_ranks[@]}" 4 mpi_tests '--gtest_filter=*Parity.Gradients*' &
  wait
  check "Parity through NCCL, 2 ranks" "${alone[@]}" HALOGNN_TEST_DEVICES=nccl GTEST_TOTAL_SHARDS=2 \
    GTEST_SHARD_INDEX=1 "${on_two_hosts[@]}" mpi_tests '--gtest_filter=*Parity.Gradients*'
  check "NCCL and the host give the same bytes" nccl_job
}

time_workload() {
  local count
  for mode in "${!modes[@]}"; do
    [[ $mode != cusparse || $1 != gat ]] || continue
    count=$([[ $mode == cpu ]] && echo 5 || echo "$epochs")
    # shellcheck disable=SC2086
    step "$1, $mode" "${ours[@]}" halognn train "${@:2}" -o timed --force --epochs "$count" \
      --eval-every 0 ${modes[$mode]} && echo "$1 $mode $(value_of epoch_seconds timed/summary.json)" >>our.times
  done
}

# The peer has several forms of a case, and its fastest counts.
print_times() {
  touch our.times
  awk 'FILENAME == "peer.times" { if (!peer[$1, $2] || $4 < peer[$1, $2]) peer[$1, $2] = $4; next }
    { rival = peer[$1, $2]
      printf "| %-9s | %-9s | %8.2f ms |", $1, $2, 1000 * $3
      if (rival) printf " PyG %.2f ms, %.2fx ours", 1000 * rival, rival / $3
      print "" }' peer.times our.times | sort
}

time_tenants() {
  train arxiv.h5 tenants --device cuda --model sage --layers 3 --hidden 256 --epochs 2 || return
  local bench=(halognn bench inference tenants arxiv.h5 --seconds 1 --device)
  "${ours[@]}" "${on_ranks[@]}" 4 "${bench[@]}" cuda &&
    "${ours[@]}" "${on_ranks[@]}" 4 "${bench[@]}" remote : -np 1 halognn serve --device cuda
}

if step "Start-up" start_up; then
  row Device "$(value_of device first/summary.json)"
  [[ $peer_device == cuda ]] || row "This is a rehearsal" "no GPU ran, and the times mean nothing"
  for graph in "${!scales[@]}"; do
    step "Generating $graph" "${ours[@]}" halognn generate --like "$graph" --scale "${scales[$graph]}" \
      -o "$graph.h5" &
  done
  wait
  # The peer compiles while the checks run, and is timed once they have ended.
  TORCHINDUCTOR_COMPILE_THREADS=1 timeout 500 "$python" "$bundle/time_gpu_peer.py" "${workloads[@]}" \
    --device "$peer_device" --epochs "$epochs" --after checked >peer.times 2>"$logs/pyg.log" &
  (run_checks)
  touch checked
  wait $! || row "PyTorch Geometric" "some or all of it did not run; see $logs/pyg.log"
  cat peer.times >>"$logs/pyg.log"
  for workload in "${workloads[@]}"; do
    read -ra fields <<<"$workload"
    time_workload "${fields[@]}"
  done
  check "Inference by 1, 2 and 4 tenants, local and remote" time_tenants
  row "All of it" "$SECONDS s"
  printf '%s\n' "" "$(<checks)" "" "$(print_times)"
fi
! grep -q FAILED checks
