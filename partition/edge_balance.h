// Evens out the parts' edges. An edge that both of its messages serve may live at either end, so
// moving it is free. Beyond that, balance costs messages. It works on counts alone, so every rank
// can repeat it.
#pragma once

#include "partition/capacities.h"

namespace halognn {

// Extra rows are sent to bring a part down to this multiple of its share of the edges. Only cut
// edges can move, so a part may still miss it.
inline constexpr double edge_imbalance_limit = 1.14;

// How the edges of a cut are split between its two parts.
struct CutSplit {
  PartId here;
  PartId there;
  Count at_there;
  // The range of `at_there` that the sent messages allow.
  Count fewest;
  Count most;
};

// Some of a cut's messages that are not sent. Each would serve the same number of edges.
struct Offer {
  PartId here;
  PartId there;
  bool is_partial;  // Its edges could then live there. A copy's could live here.
  Count edges;
  Count messages;
};

struct EdgeBalance {
  // Both lists are ordered by `here`, and then by `there`.
  std::vector<CutSplit> splits;
  std::vector<Offer> bought;
  Count excess_edges = 0;  // By which the fullest part is over its capacity.
};

// `loads` has the parts' edges under these splits. The order of the lists does not matter.
EdgeBalance balance_edges(const Capacities& capacities, Loads loads, std::vector<CutSplit> splits,
                          std::vector<Offer> offers);

}  // namespace halognn
