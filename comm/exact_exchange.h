// An exact aggregation over all ranks, whose messages travel while the interior edges are summed.
#pragma once

#include "comm/halo_channel.h"

namespace halognn {

// Holds the buffers for one width. It serves any route with the traffic of `layout`.
class ExactExchange {
 public:
  ExactExchange(Device& device, Communicator& ranks, const Route& layout, Count width);

  // Collective. Returns the bytes that this rank sent.
  Count run(const Route& route, MatrixId input, MatrixId output, bool accumulate);

 private:
  Device& device_;
  bool alone_;
  HaloChannel copies_;
  HaloChannel partials_;
};

}  // namespace halognn
