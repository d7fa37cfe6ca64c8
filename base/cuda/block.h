// All the threads of a block, with memory that they share. As with a Team, a simulator runs the
// body once, and visits the threads wherever they differ.
#pragma once

#include "base/cuda/team.h"
#include "base/cuda/views.h"

namespace halognn::gpu {

class Block {
 public:
  static constexpr int threads = 128;

  template <class T>
  using PerThread = PerLane<T, threads>;

  template <class Visit>
  HALOGNN_HOST_DEVICE static void each(Visit visit) {
#ifdef __CUDA_ARCH__
    visit(static_cast<int>(threadIdx.x));
#else
    for (int thread = threads - 1; thread >= 0; --thread) visit(thread);
#endif
  }

  // Its values are undefined.
  template <class T>
  HALOGNN_HOST_DEVICE static T& shared() {
#ifdef __CUDA_ARCH__
    __shared__ T memory;
#else
    static T memory;
#endif
    return memory;
  }

  // These three need compute capability 8.0. A copy that is not wanted gives zeros.
  HALOGNN_HOST_DEVICE static void start_copy(Words& to, const void* from, bool is_wanted) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global.L2::256B [%0], [%1], 16, %2;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(&to))),
                 "l"(from), "r"(is_wanted ? 16 : 0));
#else
    to = is_wanted ? element_at(static_cast<const Words*>(from)) : Words{};
#endif
  }
  HALOGNN_HOST_DEVICE static void end_group() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;");
#endif
  }
  // Waits for all threads, and for all but their `open` latest groups of copies.
  template <int open>
  HALOGNN_HOST_DEVICE static void wait() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(open) : "memory");
    __syncthreads();
#endif
  }
};

HALOGNN_HOST_DEVICE inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

}  // namespace halognn::gpu
