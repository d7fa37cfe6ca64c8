#!/usr/bin/env bash
# Builds build/gpu-check.tar.xz, which tests and times the CUDA back end on a host that has only
# glibc, bash, and NVIDIA's driver and libraries. Unpack it there and start gpu-check/run.
# It carries MPI and every other library, so that host needs no network and no packages. Its glibc
# must be no older than this machine's, and its CUDA libraries of the same major version.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh test bundle
cmake --preset release --log-level=WARNING -DHALOGNN_TESTS=ON -DHALOGNN_CUDA=ON
cmake --build --preset release --target halognn device_tests mpi_tests

bundle=build/gpu-check
rm -rf "$bundle"
mkdir -p "$bundle"/{bin,lib,fake,mca/openmpi,mca/pmix,share}
cp build/halognn build/tests/{device,mpi}_tests "$bundle/bin"
cp build/libhalognn_cuda.so "$bundle/lib"
cp -P build/tests/fake_cuda/lib{halognn_cuda.so,nccl.so.2} "$bundle/fake"
cp scripts/gpu-check-run.sh "$bundle/run"
cp scripts/time_{,gpu_}peer.py "$bundle"
# A small shop with several types of node, as each task sees it.
for task in classes regression links friends ratings; do
  mkdir "$bundle/share/$task"
  env -C "$bundle/share/$task" "HALOGNN=$PWD/build/halognn" "PYTHONPATH=$PWD/tests/cli" \
    /usr/bin/python3 -B -c "import shop; shop.import_shop('$task')"
done
if [[ -d ../shared/parity ]]; then
  cp -rL --no-preserve=mode ../shared/parity "$bundle/share"
else
  echo "gpu-check: ../shared/parity is absent, so the bundle will skip the parity cases" >&2
fi

libraries_of() { ldd "$@" | awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | sort -u; }

# Open MPI, for one machine: its launcher, messages and plug-ins, less those for network cards.
cp -L "$(command -v mpirun)" "$bundle/bin"
cp -r "$(ompi_info --parsable --path pkgdatadir | cut -d: -f3)" "$bundle/share/openmpi"
for plugin in "$(ompi_info --parsable --path pkglibdir | cut -d: -f3)"/mca_*.so; do
  [[ $(libraries_of "$plugin") =~ fabric|libuc[pt]|psm|verbs ]] || cp "$plugin" "$bundle/mca/openmpi"
done
pmix=$(libraries_of "$bundle"/mca/openmpi/mca_pmix_*.so | grep libpmix | xargs realpath)
for plugin in "${pmix%/*}"/pmix/*.so; do
  [[ $(libraries_of "$plugin") =~ munge|curl ]] || cp "$plugin" "$bundle/mca/pmix"
done

libraries_of "$bundle"/bin/* "$bundle"/mca/*/*.so |
  grep -Ev '/lib(c|m|dl|rt|pthread|resolv|cudart|cublas|cublasLt|cusparse|nvJitLink)\.so' |
  xargs cp -nL -t "$bundle/lib"
strip "$bundle"/bin/{halognn,*_tests} "$bundle"/fake/*.so
tar -C build -c gpu-check | xz -T0 --x86 --lzma2=preset=6 >"$bundle.tar.xz"
echo "$bundle.tar.xz: $(($(stat -c %s "$bundle.tar.xz") / 1024)) KiB"
