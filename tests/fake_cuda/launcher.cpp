// Runs kernel bodies on the host, a thread at a time, and checks each of their accesses.
#include <cstdlib>
#include <cstring>

#include "base/cuda/launch.h"
#include "tests/fake_cuda/memory.h"
#include "tests/fake_cuda/streams.h"
#include "tests/fake_cuda/violation.h"

namespace halognn::gpu {

void* simulated_address(const void* address, std::size_t bytes) {
  return fake::storage_of(address, bytes, bytes);
}

// Backwards, so that a body that relies on the natural order fails.
template <class Body>
void run_grid(dim3 blocks, dim3 threads, const std::byte* argument) {
  Launch<Body> launch{};
  std::memcpy(&launch, argument, sizeof launch);
  for (unsigned block = blocks.x * blocks.y; block-- > 0;) {
    for (unsigned thread = threads.x * threads.y; thread-- > 0;)
      launch.run_thread(blocks, threads, {block % blocks.x, block / blocks.x},
                        {thread % threads.x, thread / threads.x});
  }
}

template <class Body>
const void* kernel_of() {
  static_assert(std::is_trivially_copyable_v<Body> && sizeof(Launch<Body>) <= 4096);
  static constexpr fake::Kernel kernel{sizeof(Launch<Body>), run_grid<Body>};
  return &kernel;
}

// FAKE_CUDA_NO_CODE stands in for a GPU that the kernels were not built for.
cudaError_t load_kernels() {
  return std::getenv("FAKE_CUDA_NO_CODE") == nullptr ? cudaSuccess
                                                     : cudaErrorNoKernelImageForDevice;
}

const char* built_architectures() { return "80"; }

}  // namespace halognn::gpu

#include "device/cuda/kernel_instances.h"
