// Runs kernel bodies on the host, a thread at a time, and checks each of their accesses.
#include <cstdlib>

#include "base/cuda/launch.h"
#include "tests/fake_cuda/memory.h"
#include "tests/fake_cuda/streams.h"
#include "tests/fake_cuda/violation.h"

namespace halognn::gpu {

void* simulated_address(const void* address, std::size_t bytes) {
  return fake::storage_of(address, bytes, bytes);
}

template <class Body>
void launch_blocks(const Stream& stream, const LaunchShape& shape, const Body& body) {
  static_assert(std::is_trivially_copyable_v<Body> && sizeof(Body) <= 4096);
  check(cudaGetLastError());
  fake::require(
      shape.blocks > 0 && shape.lanes > 0 && shape.lines > 0 && shape.lanes * shape.lines <= 1024,
      "a launch has a shape that CUDA refuses");
  // Backwards, so that a body that relies on the natural order fails.
  fake::enqueue(stream.get(), [=] {
    for (Count block = shape.blocks - 1; block >= 0; --block) {
      for (Count line = shape.lines - 1; line >= 0; --line) {
        for (Count lane = shape.lanes - 1; lane >= 0; --lane)
          shape.run_thread(block, line, lane, body);
      }
    }
  });
}

cudaError_t load_kernels() {
  return std::getenv("FAKE_CUDA_NO_CODE") == nullptr ? cudaSuccess
                                                     : cudaErrorNoKernelImageForDevice;
}

const char* built_architectures() { return "80"; }

}  // namespace halognn::gpu

#include "device/cuda/kernel_instances.h"
