// Which of this rank's vertices are in each set of comm/halo/reach.h.
#pragma once

#include <map>

#include "comm/halo/reach.h"
#include "comm/halo/restricted_plan.h"

namespace halognn {

class VertexDemand {
 public:
  // `own` are in ascending order.
  void set_goal(Goal goal, std::vector<LocalId> own, Count owned);
  // Collective. Finds a set from that of one hop less.
  void spread(Communicator& ranks, const RoutePlan& edges, const Vertices& set);

  // In ascending order. It is null for all vertices.
  [[nodiscard]] const std::vector<LocalId>* list(const Vertices& set) const {
    return set == Vertices{} ? nullptr : &sets_.at(set);
  }
  [[nodiscard]] Count size(const Vertices& set) const {
    return set == Vertices{} ? owned_ : std::ssize(sets_.at(set));
  }
  [[nodiscard]] std::vector<LocalId> members(const Vertices& set) const;
  [[nodiscard]] VertexValues flags(const Vertices& set) const;
  [[nodiscard]] VertexValues flags(const Vertices& set, const std::vector<LocalId>& some) const;
  // Where each of some vertices, which are in ascending order, stands in a set that holds them all.
  [[nodiscard]] std::vector<std::int64_t> places(const std::vector<LocalId>& some,
                                                 const Vertices& set) const;

 private:
  Count owned_ = 0;
  std::map<Vertices, std::vector<LocalId>> sets_;
};

}  // namespace halognn
