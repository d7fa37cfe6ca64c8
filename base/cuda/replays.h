// Turns a batch of work that comes again into a CUDA graph, which takes one launch. Its kernels'
// arguments may change from one time to the next, as dropout's keys do.
#pragma once

#include <functional>
#include <list>
#include <vector>

#include "base/cuda/stream.h"
#include "base/ids.h"

namespace halognn::gpu {

// A kernel's launch, or else a call that queues work on the stream.
struct Command {
  const void* kernel = nullptr;
  dim3 blocks;
  dim3 threads;
  // A kernel's argument, or all that a call's work depends on.
  std::vector<std::byte> bytes;
  std::function<void(bool is_captured)> call;

  void issue(const Stream& stream, bool is_captured);
};

class Replays {
 public:
  void run(std::vector<Command> batch, const Stream& stream);

 private:
  struct Known {
    std::vector<Command> commands;
    std::vector<cudaGraphNode_t> nodes;  // For each kernel. They belong to the graph.
    Unique<cudaGraph_t, cudaGraphDestroy> graph;
    Unique<cudaGraphExec_t, cudaGraphExecDestroy> ready;

    void capture(const Stream& stream);
    void update_from(std::vector<Command>& batch);
  };

  std::list<Known> known_;  // The latest first.
};

}  // namespace halognn::gpu
