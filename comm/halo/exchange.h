// One aggregation over all ranks, in steps between which its messages travel.
#pragma once

#include "comm/halo/halo_channel.h"

namespace halognn {

// The steps are collective. After any of them, every message that a rank expects has been sent or
// will be without a further step, so an exchange may be dropped half done.
class Exchange {
 public:
  // Exchanges that share the link's pool must each finish before the next starts.
  Exchange(HaloLink& link, Route route, Count width, HaloBuffers buffers);

  // Sends what peers need of `input`, then sums the interior edges into `output`.
  void start(const Encoding& encoding, MatrixId input, MatrixId output, bool accumulate);
  // On a route of two rounds, waits for the copies and sends the partials. Otherwise does nothing.
  void relay();
  // Waits for the peers' rows and adds them.
  void finish();

  void run(const Encoding& encoding, MatrixId input, MatrixId output, bool accumulate) {
    start(encoding, input, output, accumulate);
    relay();
    finish();
  }

 private:
  void add_to_output(AdjacencyId edges, MatrixId rows, Phase phase);

  Device& device_;
  Route route_;
  bool alone_;
  HaloChannel copies_;
  HaloChannel partials_;
  Encoding partials_encoding_;
  MatrixId output_;
};

}  // namespace halognn
