// Makes a GPU kernel of each body. It is the only file that nvcc compiles.
#include "base/cuda/launch.h"

namespace halognn::gpu {

template <class Body>
__global__ void __launch_bounds__(Grid::block_threads)
    run_body(const __grid_constant__ Launch<Body> launch) {
  launch.run_thread(gridDim, blockDim, blockIdx, threadIdx);
}

template <class Body>
const void* kernel_of() {
  return reinterpret_cast<const void*>(run_body<Body>);
}

__global__ void do_nothing() {}

cudaError_t load_kernels() {
  do_nothing<<<1, 1>>>();
  const cudaError_t status = cudaGetLastError();
  return status == cudaSuccess ? cudaDeviceSynchronize() : status;
}

const char* built_architectures() { return HALOGNN_CUDA_ARCHITECTURES; }

}  // namespace halognn::gpu

#include "device/cuda/kernel_instances.h"
