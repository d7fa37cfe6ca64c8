// An edge set on the GPU.
#pragma once

#include "aggregate/cuda/attention_kernels.h"
#include "aggregate/cuda/row_tasks.h"
#include "aggregate/cuda/walk_kernels.h"
#include "aggregate/edge_set.h"

namespace halognn::gpu {

class WalkableEdges {
 public:
  WalkableEdges(Context& context, const EdgeSet& edges);

  void walk(const Messages& messages) const;
  void walk(const Attention& attention) const;

 private:
  [[nodiscard]] Order order(bool by_source) const {
    return {(by_source ? outgoing_ends_ : sources_).span(), outgoing_edges_.span(), first_edge_,
            by_source};
  }

  Context* context_;
  Count first_edge_;
  RowTasks incoming_;
  RowTasks outgoing_;
  Array<LocalId> sources_;
  Array<LocalId> outgoing_ends_;
  // These two are empty unless EdgeSet::have_values is set.
  Array<LocalId> destinations_;
  Array<Count> outgoing_edges_;
};

}  // namespace halognn::gpu
