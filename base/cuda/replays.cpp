#include "base/cuda/replays.h"

#include <algorithm>

namespace halognn::gpu {
namespace {

constexpr std::size_t shortest_graph = 8;
constexpr std::size_t most_known = 16;

bool fits_node_of(const Command& one, const Command& other) {
  return one.kernel == other.kernel && (one.kernel != nullptr || one.bytes == other.bytes);
}

cudaGraphNode_t last_node_of(const Stream& stream) {
  cudaStreamCaptureStatus status{};
  const cudaGraphNode_t* last = nullptr;
  std::size_t count = 0;
#if CUDART_VERSION >= 13000
  check(cudaStreamGetCaptureInfo(stream.get(), &status, nullptr, nullptr, &last, nullptr, &count));
#else
  check(cudaStreamGetCaptureInfo(stream.get(), &status, nullptr, nullptr, &last, &count));
#endif
  return *last;
}

}  // namespace

void Command::issue(const Stream& stream, bool is_captured) {
  if (kernel == nullptr) return call(is_captured);
  void* argument = bytes.data();
  check(cudaLaunchKernel(kernel, blocks, threads, &argument, 0, stream.get()));
}

void Replays::run(std::vector<Command> batch, const Stream& stream) {
  const auto known = std::ranges::find_if(known_, [&](const Known& earlier) {
    return std::ranges::equal(earlier.commands, batch, fits_node_of);
  });
  if (known == known_.end()) {
    for (Command& command : batch) command.issue(stream, false);
    if (batch.size() >= shortest_graph) known_.push_front({std::move(batch)});
    if (known_.size() > most_known) known_.pop_back();
    return;
  }
  known_.splice(known_.begin(), known_, known);
  if (known->ready) known->update_from(batch);
  known->commands = std::move(batch);
  if (!known->ready) known->capture(stream);
  check(cudaGraphLaunch(known->ready.get(), stream.get()));
}

void Replays::Known::capture(const Stream& stream) {
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeRelaxed));
  for (Command& command : commands) {
    command.issue(stream, true);
    nodes.push_back(command.kernel == nullptr ? nullptr : last_node_of(stream));
  }
  cudaGraph_t captured = nullptr;
  check(cudaStreamEndCapture(stream.get(), &captured));
  graph.reset(captured);
  cudaGraphExec_t made = nullptr;
  check(cudaGraphInstantiate(&made, captured, 0));
  ready.reset(made);
}

// A launch's shape follows from its argument.
void Replays::Known::update_from(std::vector<Command>& batch) {
  for (std::size_t at = 0; at < batch.size(); ++at) {
    Command& command = batch[at];
    if (command.bytes == commands[at].bytes) continue;
    void* argument = command.bytes.data();
    const cudaKernelNodeParams changed{const_cast<void*>(command.kernel), command.blocks,
                                       command.threads, 0, &argument};
    check(cudaGraphExecKernelNodeSetParams(ready.get(), nodes[at], &changed));
  }
}

}  // namespace halognn::gpu
