#include "partition/edge_balance.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace halognn {
namespace {

// Whoever gives capacities is asking for balance. This keeps 3:1 between 2.8:1 and 3.2:1.
constexpr double sized_edge_imbalance_limit = 1.05;
constexpr int most_balancing_rounds = 32;

constexpr auto ends_of = [](const auto& cut) { return std::pair(cut.here, cut.there); };

class EdgeBalancer {
 public:
  EdgeBalancer(const Capacities& capacities, Loads loads, std::vector<CutSplit> splits)
      : capacities_(capacities), loads_(std::move(loads)), result_{std::move(splits)} {
    for (Count part = 0; part < capacities.parts(); ++part) edges_ += loads_[part];
    limits_ = capacities.limits(edges_, capacities.largest_weight() > 1 ? sized_edge_imbalance_limit
                                                                        : edge_imbalance_limit);
    std::ranges::sort(result_.splits, {}, ends_of);
  }

  EdgeBalance run(std::vector<Offer> offers) && {
    std::ranges::sort(offers, {}, [](const Offer& offer) {
      return std::tuple(-offer.edges, offer.here, offer.there, offer.is_partial);
    });
    for (int round = 0; round < most_balancing_rounds; ++round) {
      Count moved = 0;
      for (CutSplit& split : result_.splits) moved += level(split, edges_);
      if (moved > edges_ / 1000) continue;
      moved = 0;
      for (Offer& offer : offers) moved += buy(offer);
      if (moved == 0) break;
    }
    std::ranges::stable_sort(result_.bought, {}, ends_of);
    for (Count part = 0; part < capacities_.parts(); ++part)
      result_.excess_edges = std::max(result_.excess_edges, excess_of(part));
    return std::move(result_);
  }

 private:
  [[nodiscard]] Count excess_of(Count part) const { return loads_[part] - limits_[part]; }

  // How many edges may go from one part to another before that is the fuller.
  [[nodiscard]] Count gap(PartId from, PartId to) const {
    const double edges = (loads_.fullness(from) - loads_.fullness(to)) /
                         (1 / capacities_.weight(from) + 1 / capacities_.weight(to));
    return static_cast<Count>(std::max(edges, 0.0));
  }

  // Moves up to `most` edges that are free to move. Returns how many.
  Count level(CutSplit& split, Count most) {
    const Count shift =
        std::min({gap(split.here, split.there), split.most - split.at_there, most}) -
        std::min({gap(split.there, split.here), split.at_there - split.fewest, most});
    split.at_there += shift;
    loads_[split.there] += shift;
    loads_[split.here] -= shift;
    return std::abs(shift);
  }

  // Relieves a part that is over capacity. Returns how many edges moved.
  Count buy(Offer& offer) {
    const auto [from, to] = offer.is_partial ? ends_of(offer) : std::pair(offer.there, offer.here);
    Offer bought = offer;
    Count moved = 0;
    // A message that could move only a few of its edges is poor value.
    while (offer.messages > 0 && excess_of(from) > 0 &&
           2 * gap(from, to) >= std::min(offer.edges, excess_of(from))) {
      CutSplit& split = *std::ranges::lower_bound(result_.splits, ends_of(offer), {}, ends_of);
      offer.is_partial ? split.most += offer.edges : split.fewest -= offer.edges;
      --offer.messages;
      moved += level(split, excess_of(from));
    }
    bought.messages -= offer.messages;
    if (bought.messages > 0) result_.bought.push_back(bought);
    return moved;
  }

  const Capacities& capacities_;
  Loads loads_;
  Count edges_ = 0;
  std::vector<Count> limits_;
  EdgeBalance result_;
};

}  // namespace

EdgeBalance balance_edges(const Capacities& capacities, Loads loads, std::vector<CutSplit> splits,
                          std::vector<Offer> offers) {
  return EdgeBalancer(capacities, std::move(loads), std::move(splits)).run(std::move(offers));
}

}  // namespace halognn
