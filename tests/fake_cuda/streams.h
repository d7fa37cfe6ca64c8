// The fake GPU's queues. Work runs as late as CUDA allows: only when a wait depends on it.
#pragma once

#include <cuda_runtime_api.h>

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "base/ids.h"

namespace halognn::fake {

// What a kernel's address points to.
struct Kernel {
  std::size_t argument_bytes;
  void (*run)(dim3 blocks, dim3 threads, const std::byte* argument);
};

struct GraphNode {
  std::function<void()> work;
  // If it is set, each launch of the graph calls this in place of queueing work.
  std::function<void(cudaStream_t)> record;
  const void* kernel = nullptr;
};

struct Queue {
  std::deque<std::function<void()>> waiting;
  std::optional<std::deque<GraphNode>> captured;  // While it is set, work goes here instead.
  Count finished = 0;
  double busy_seconds = 0;

  [[nodiscard]] Count submitted() const { return finished + std::ssize(waiting); }
  void run_until(Count position);
};

cudaStream_t create_stream();
void destroy_stream(cudaStream_t stream);
const std::shared_ptr<Queue>& queue_of(cudaStream_t stream);
void enqueue(cudaStream_t stream, std::function<void()> work);
void run_all_streams();
std::function<void()> work_of(const cudaKernelNodeParams& launch);

// What tests may observe.
struct Activity {
  Count pinned_bytes = 0;  // Copied, in either direction.
  Count pageable_bytes = 0;
  Count downloaded_bytes = 0;
  Count launches = 0;         // Of kernels and of graphs, by the host.
  Count sparse_products = 0;  // That have run.
  Count irreproducible_calls = 0;
};

Activity& activity();

}  // namespace halognn::fake
