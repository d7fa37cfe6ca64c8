// A cut edge can be served by either of two messages: a copy of its source, sent to the owner of
// its destination, or a partial sum for its destination, made by the owner of its source. A minimum
// vertex cover picks the fewest messages that serve all edges. Balance may then cost a few more.
#include "partition/cover.h"

#include "base/random.h"
#include "partition/cut_messages.h"
#include "partition/owners.h"

namespace halognn {
namespace {

// Whoever gives capacities is asking for balance. This keeps 3:1 between 2.8:1 and 3.2:1.
constexpr double sized_edge_imbalance_limit = 1.05;
constexpr int most_balancing_rounds = 32;
// Rows vary by a fifth between METIS seeds, so graphs that partition in seconds get several tries.
constexpr Count most_tries = 4;
constexpr Count edges_for_all_tries = 1 << 25;

// Moves edges from heavy parts to light ones, by way of messages that are sent or could be.
class EdgeBalancer {
 public:
  EdgeBalancer(CutMessages cut, const Capacities& capacities, Assignment& assignment)
      : homes_(assignment.edge_homes),
        loads_(capacities, homes_),
        limits_(capacities.limits(std::ssize(homes_), capacities.largest_weight() > 1
                                                          ? sized_edge_imbalance_limit
                                                          : edge_imbalance_limit)),
        cut_(std::move(cut)) {}

  void run() {
    for (int round = 0; round < most_balancing_rounds; ++round) {
      if (level_for_free() > std::ssize(homes_) / 1000) continue;
      if (excess_edges() == 0 || buy_messages() == 0) return;
    }
  }

  [[nodiscard]] Count excess_edges() const {
    Count most = 0;
    for (Count part = 0; part < std::ssize(limits_); ++part) most = std::max(most, excess_of(part));
    return most;
  }

  [[nodiscard]] Count rows() const {
    Count rows = 0;
    cut_.for_each([&](Count index, CutMessage message, std::span<const Count> edges) {
      const auto served = [&](Count edge) { return homes_[edge] == message.home; };
      if (cut_.sent[index] && std::ranges::any_of(edges, served)) ++rows;
    });
    return rows;
  }

 private:
  [[nodiscard]] Count excess_of(Count part) const { return loads_[part] - limits_[part]; }

  // Moves up to `most` edges to the message's home, as long as that evens the two loads.
  Count take_edges(CutMessage message, std::span<const Count> edges, Count most) {
    const auto [home, other, size] = message;
    Count moved = 0;
    for (const Count edge : edges) {
      if (moved == most || loads_.fullness(other) <= loads_.fullness(home, 1)) break;
      if (homes_[edge] == home) continue;
      homes_[edge] = home;
      --loads_[other];
      ++loads_[home];
      ++moved;
    }
    return moved;
  }

  Count level_for_free() {
    Count moved = 0;
    cut_.for_each([&](Count index, CutMessage message, std::span<const Count> edges) {
      if (cut_.sent[index]) moved += take_edges(message, edges, message.size);
    });
    return moved;
  }

  // Relieves the parts over capacity, by the new messages that move the most edges each.
  Count buy_messages() {
    struct Offer {
      CutMessage message;
      Count index;
      Count first_edge;
    };
    std::vector<Offer> offers;
    Count first_edge = 0;
    cut_.messages.for_each([&](Count index, CutMessage message) {
      if (!cut_.sent[index] && excess_of(message.other) > 0)
        offers.push_back({message, index, first_edge});
      first_edge += message.size;
    });
    std::ranges::sort(offers, {}, [](const Offer& offer) {
      return std::pair(-Count{offer.message.size}, offer.index);
    });
    Count moved = 0;
    for (const auto& [message, index, first] : offers) {
      const Count excess = excess_of(message.other);
      // A message that could move only a few of its edges is poor value.
      if (excess <= 0 || loads_.fullness(message.other) <
                             loads_.fullness(message.home, std::min<Count>(message.size, excess)))
        continue;
      const Count taken = take_edges(message, cut_.edges.read(first, message.size), excess);
      cut_.sent[index] = taken > 0;
      moved += taken;
    }
    return moved;
  }

  std::vector<PartId>& homes_;
  Loads loads_;
  std::vector<Count> limits_;
  CutMessages cut_;
};

}  // namespace

CoverPlacement place_by_cover(const Graph& graph, const Capacities& capacities,
                              std::vector<PartId> owners) {
  Assignment assignment{.parts = capacities.parts(), .owners = std::move(owners)};
  EdgeBalancer balancer(cover_cut_edges(graph, assignment), capacities, assignment);
  balancer.run();
  const Count rows = balancer.rows();
  return {std::move(assignment), rows, balancer.excess_edges()};
}

Assignment assign_by_cover(const Graph& graph, const Capacities& capacities, bool coarsen,
                           std::uint64_t seed) {
  if (capacities.parts() == 1)
    return {1, std::vector<PartId>(graph.rows()), std::vector<PartId>(graph.size())};
  const Count tries =
      std::clamp<Count>(edges_for_all_tries / (graph.size() + graph.rows() + 1), 1, most_tries);
  const auto attempt = [&](Count index) {
    return place_by_cover(graph, capacities,
                          choose_metis_owners(graph, capacities, coarsen, derive_key(seed, index)));
  };
  CoverPlacement best = attempt(0);
  for (Count index = 1; index < tries && best.rows > 0; ++index) {
    CoverPlacement next = attempt(index);
    if (std::pair(next.excess_edges, next.rows) < std::pair(best.excess_edges, best.rows)) {
      best = std::move(next);
    }
  }
  return std::move(best.assignment);
}

}  // namespace halognn
