// The runtime's calls for CUDA graphs, which are captured from one stream.
#include <algorithm>

#include "tests/fake_cuda/streams.h"
#include "tests/fake_cuda/violation.h"

using namespace halognn::fake;

struct CUgraph_st {
  std::deque<GraphNode> nodes;
};

struct CUgraphExec_st {
  std::deque<GraphNode> nodes;
  const CUgraph_st* source;
};

namespace {

template <class Work>
cudaError_t graph_call(Work work) {
  return guarded(cudaErrorInvalidValue, work);
}

std::deque<GraphNode>& captured_on(cudaStream_t stream) {
  auto& captured = queue_of(stream)->captured;
  require(captured.has_value(), "the stream is not being captured");
  return *captured;  // NOLINT(bugprone-unchecked-optional-access)
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return graph_call([&] {
    require(!queue_of(stream)->captured, "the stream is already being captured");
    queue_of(stream)->captured.emplace();
  });
}

// A node's handle is its address, which a deque keeps as it grows and moves.
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                     cudaStreamCaptureStatus* captureStatus_out,
                                     unsigned long long* /*id_out*/, cudaGraph_t* /*graph_out*/,
                                     const cudaGraphNode_t** dependencies_out,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData** /*edgeData_out*/,
#endif
                                     size_t* numDependencies_out) {
  return graph_call([&] {
    static cudaGraphNode_t last = nullptr;
    last = reinterpret_cast<cudaGraphNode_t>(&captured_on(stream).back());
    *captureStatus_out = cudaStreamCaptureStatusActive;
    *dependencies_out = &last;
    *numDependencies_out = 1;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* pGraph) {
  return graph_call([&] {
    *pGraph = new CUgraph_st{std::move(captured_on(stream))};
    queue_of(stream)->captured.reset();
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* pGraphExec, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return graph_call([&] { *pGraphExec = new CUgraphExec_st{graph->nodes, graph}; });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* pNodeParams) {
  return graph_call([&] {
    const std::deque<GraphNode>& nodes = hGraphExec->source->nodes;
    const auto found = std::ranges::find_if(
        nodes, [&](const GraphNode& each) { return &each == reinterpret_cast<GraphNode*>(node); });
    require(found != nodes.end() && found->kernel == pNodeParams->func,
            "the node is not this kernel's, in this graph");
    hGraphExec->nodes[found - nodes.begin()].work = work_of(*pNodeParams);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  return graph_call([&] {
    ++activity().launches;
    for (const GraphNode& node : graphExec->nodes)
      node.record ? node.record(stream) : enqueue(stream, node.work);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return graph_call([&] { delete graphExec; });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return graph_call([&] { delete graph; });
}
