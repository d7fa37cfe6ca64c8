#include "datasets/links/negatives.h"

#include "base/error.h"
#include "datasets/links/distinct_pairs.h"
#include "graph/edge_sorter.h"

namespace halognn {
namespace {

// The split and random features are drawn from the same seed.
enum class NegativeStream { draws = 2, order };

// Every pair that could be a link.
class PossiblePairs {
 public:
  explicit PossiblePairs(const NodeData& nodes) : nodes_(nodes) {
    for (PackedId row = 0; row < nodes.size(); ++row) {
      if (nodes.may_be_source(row)) sources_.push_back(row);
      if (nodes.may_be_target(row)) targets_.push_back(row);
    }
  }

  [[nodiscard]] double size() const {
    const auto sources = static_cast<double>(sources_.size());
    return has_sides() ? sources * static_cast<double>(targets_.size())
                       : sources * (sources - 1) / 2;
  }
  [[nodiscard]] bool has(Ends ends) const {
    return ends.source != ends.destination &&
           nodes_.may_be_source(ends.source) == nodes_.may_be_target(ends.destination);
  }
  // They are in pair order.
  [[nodiscard]] SpooledGraph draw(Count count, Random random) const {
    EdgeList drawn;
    while (drawn.size() < count) {
      const Ends ends{sources_[random.below(std::ssize(sources_))],
                      targets_[random.below(std::ssize(targets_))]};
      if (has(ends)) drawn.ends.push_back(in_pair_order(ends));
    }
    return sort_edges(std::move(drawn), nodes_.size());
  }
  // A coin decides, unless only one end may be a source.
  [[nodiscard]] Ends oriented(Ends ends, bool coin) const {
    const bool stays = has_sides() ? nodes_.may_be_source(ends.source) : coin;
    return stays ? ends : ends.reversed();
  }

 private:
  [[nodiscard]] bool has_sides() const {
    return !nodes_.candidate_numbers.empty() && !nodes_.candidates_are_sources;
  }

  const NodeData& nodes_;
  std::vector<PackedId> sources_;
  std::vector<PackedId> targets_;
};

Spool<Ends> unknown_among(const SpooledGraph& drawn, const SpooledGraph& known) {
  Spool<Ends> unknown;
  PackedId row = 0;
  for_each_row(drawn, known, [&](std::span<const PackedId> all, std::span<const PackedId> links) {
    for (auto source = all.begin(); source != all.end(); ++source) {
      if ((source == all.begin() || source[-1] != *source) &&
          !std::ranges::binary_search(links, *source))
        unknown.push_back({*source, row});
    }
    ++row;
  });
  return unknown;
}

}  // namespace

void add_negatives(Dataset& dataset, EdgeList known, NegativeCounts wanted, std::uint64_t seed,
                   const std::string& origin) {
  const PossiblePairs possible(dataset.nodes);
  known.ends.update([](Ends& ends) { ends = in_pair_order(ends); });
  const SpooledGraph links = sort_edges(std::move(known), dataset.nodes.size());
  double free = possible.size();
  for_each_pair(links, [&](const PairEdges& link) { free -= possible.has(link.ends) ? 1 : 0; });
  const Count needed = wanted.valid + wanted.test;
  if (free < static_cast<double>(std::max<Count>(needed, 1))) {
    throw InputError(
        "{} is too dense for negatives: {:.0f} of its {:.0f} possible pairs are no links, and {} "
        "or more must be; hold out fewer links, or keep only the strong ones",
        origin, free, possible.size(), std::max<Count>(needed, 1));
  }
  if (needed == 0) return;

  Spool<Ends> found;
  for (auto draws = static_cast<Count>(1.1 * static_cast<double>(needed) * possible.size() / free);
       found.size() < needed; draws *= 2)
    found =
        unknown_among(possible.draw(draws, Random(derive_key(seed, NegativeStream::draws))), links);
  const auto key_of = [seed](Ends ends) {
    return derive_key(seed, NegativeStream::order, ends.source, ends.destination);
  };
  Spool<std::uint64_t> keys;
  found.for_each([&](Count /*at*/, Ends ends) { keys.push_back(key_of(ends)); });
  const std::uint64_t valid_end = key_at_place(keys, wanted.valid);
  const std::uint64_t test_end = key_at_place(keys, needed);
  found.for_each([&](Count /*at*/, Ends ends) {
    if (const std::uint64_t key = key_of(ends); key < test_end)
      dataset.pairs.add(possible.oriented(ends, key % 2 == 0), no_link,
                        key < valid_end ? Split::valid : Split::test);
  });
}

}  // namespace halognn
