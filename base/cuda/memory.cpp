#include "base/cuda/memory.h"

#include "base/byte_size.h"
#include "base/cuda/stream.h"
#include "base/error.h"

namespace halognn::gpu {
namespace {

std::pair<Count, Count> free_and_total_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return {narrow<Count>(free), narrow<Count>(total)};
}

}  // namespace

Allocation Allocator::allocate(Count bytes) {
  if (bytes == 0) return {};
  void* start = nullptr;
  const cudaError_t status = ran_out() ? cudaErrorMemoryAllocation : cudaMalloc(&start, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // Else the next launch would report it.
    refused_bytes_ += bytes;
    return {};
  }
  check(status);
  held_bytes_ += bytes;
  return {start, [this, bytes](void* memory) {
            cudaDeviceSynchronize();
            cudaFree(memory);
            held_bytes_ -= bytes;
          }};
}

void Allocator::require_enough() const {
  if (!ran_out()) return;
  throw InputError(
      "the GPU is out of memory: a rank needs at least {}, and {} is free for it; use more GPUs, "
      "give it a smaller shard with 'partition --capacities', or lower --hidden",
      format_bytes(held_bytes_ + refused_bytes_), format_bytes(held_bytes_ + free_bytes()));
}

Count free_bytes() { return free_and_total_bytes().first; }
Count total_bytes() { return free_and_total_bytes().second; }

PinnedBytes::PinnedBytes(Count size) : size_(narrow<std::size_t>(size)) {
  if (size == 0) return;
  void* start = nullptr;
  const cudaError_t status = cudaHostAlloc(&start, size_, cudaHostAllocDefault);
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  check(status);
  memory_ = {start, [](void* memory) {
               cudaDeviceSynchronize();
               cudaFreeHost(memory);
             }};
}

}  // namespace halognn::gpu
