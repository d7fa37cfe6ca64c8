// Launches kernel bodies on the GPU. It is the only file that nvcc compiles.
#include "base/cuda/launch.h"

namespace halognn::gpu {

template <class Body>
__global__ void run_body(LaunchShape shape, Body body) {
  shape.run_thread(blockIdx.x, threadIdx.y, threadIdx.x, body);
}

template <class Body>
void launch_blocks(const Stream& stream, const LaunchShape& shape, const Body& body) {
  const dim3 threads(narrow<unsigned>(shape.lanes), narrow<unsigned>(shape.lines));
  run_body<<<narrow<unsigned>(shape.blocks), threads, 0, stream.get()>>>(shape, body);
  check(cudaGetLastError());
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
