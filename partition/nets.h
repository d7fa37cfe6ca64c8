// An estimate of the rows that a partition sends. A cover mostly serves an edge by a row of its end
// of higher degree. That vertex and its neighbours of lower degree form a *net*, which costs a row
// for every part that it touches but one.
#pragma once

#include "partition/spread_graph.h"

namespace halognn {

class Nets {
 public:
  // How many of a net's vertices a part has. A count that reaches its limit stays there.
  struct Pins {
    PartId part;
    std::uint16_t count;
  };

  // Collective. `graph` has each edge in both directions. Every rank comes to know every net's
  // pins.
  Nets(const SpreadGraph& graph, const std::vector<PartId>& owners);

  // The nets that a vertex is in, if this rank holds it and it is worth moving. A net has the
  // number of its hub.
  [[nodiscard]] std::span<const PackedId> around(GlobalId vertex) const { return around_[vertex]; }
  [[nodiscard]] std::span<const Pins> pins_of(PackedId net) const {
    return std::span(pins_).subspan(nets_[net].first, nets_[net].parts);
  }
  [[nodiscard]] Count rows() const { return rows_; }

  void move_pin(PackedId net, PartId from, PartId to);

 private:
  struct Net {
    Count first = 0;
    int parts = 0;
    int room = 0;
  };

  void add(Net& net, Pins pins);

  Graph around_;
  std::vector<Net> nets_;
  std::vector<Pins> pins_;
  Count rows_ = 0;
};

}  // namespace halognn
