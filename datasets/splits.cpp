#include "datasets/splits.h"

#include <cmath>

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/random.h"

namespace halognn {
namespace {

const char* split_name(std::uint8_t bit) {
  if (bit == static_cast<std::uint8_t>(Split::train)) return "training";
  return bit == static_cast<std::uint8_t>(Split::valid) ? "validation" : "test";
}

// Multi-label nodes that have none of the labels make one more stratum.
std::vector<std::int32_t> strata_of(const NodeData& nodes) {
  std::vector<std::int32_t> strata = nodes.labels;
  if (nodes.tasks == 0) return strata;
  std::vector<Count> sizes(nodes.tasks + 1);
  sizes.back() = nodes.size() + 1;
  for (Count at = 0; at < nodes.size() * nodes.tasks; ++at) {
    if (nodes.answer(at / nodes.tasks, at % nodes.tasks) == Answer::yes) ++sizes[at % nodes.tasks];
  }
  for (Count row = 0; row < nodes.size(); ++row) {
    if (strata[row] == unlabelled) continue;
    strata[row] = narrow<std::int32_t>(nodes.tasks);
    for (std::int32_t task = 0; task < nodes.tasks; ++task) {
      if (nodes.answer(row, task) == Answer::yes && sizes[task] < sizes[strata[row]])
        strata[row] = task;
    }
  }
  return strata;
}

}  // namespace

void add_to_split(Dataset& dataset, Split split, GlobalId row, const Place& place) {
  NodeData& nodes = dataset.nodes;
  if (row < 0 || row >= nodes.size()) {
    throw InputError("{}: there is no node {} among {}; number nodes from 0", place(), row,
                     nodes.size());
  }
  const auto id = [&] { return quote(nodes.id_of(row, row)); };
  if (nodes.is_in(split, row)) {
    throw InputError("{}: node {} is listed twice; list each once, or save a mask as booleans",
                     place(), id());
  }
  if (nodes.splits[row] != 0) {
    throw InputError(
        "{}: node {} is in both the {} and the {} split, which would inflate scores; leave it in "
        "one",
        place(), id(), split_name(nodes.splits[row]), split_name(static_cast<std::uint8_t>(split)));
  }
  if (split == Split::train && nodes.labels[row] == unlabelled && !dataset.class_names.empty()) {
    throw InputError("{}: training node {} has no label; give it one, or take it out of the split",
                     place(), id());
  }
  nodes.add_to(split, row);
}

void drop_unlabelled_from_splits(NodeData& nodes, const Notify& notify) {
  Count dropped = 0;
  for (Count row = 0; row < nodes.size(); ++row) {
    if (nodes.labels[row] == unlabelled && std::exchange(nodes.splits[row], 0) != 0) ++dropped;
  }
  if (dropped > 0)
    notify(fmt::format("{} node(s) in a split have no label, so they are left out of it", dropped));
}

void draw_split(Dataset& dataset, std::span<const double> shares, std::uint64_t seed) {
  NodeData& nodes = dataset.nodes;
  const std::vector<std::int32_t> strata = strata_of(nodes);
  std::vector<std::tuple<std::int32_t, std::uint64_t, GlobalId>> order;
  for (Count row = 0; row < nodes.size(); ++row) {
    nodes.splits[row] = 0;
    if (strata[row] == unlabelled) continue;
    const std::uint64_t id = Fingerprint().add(nodes.id_of(row, row)).value();
    order.emplace_back(strata[row], derive_key(seed, id, strata[row]), row);
  }
  std::ranges::sort(order);
  // Each node goes where most is owed, so every stretch of the order is divided by the shares.
  std::array<double, all_splits.size() + 1> owed{};
  const double unused = 1 - std::accumulate(shares.begin(), shares.end(), 0.0);
  std::int32_t previous = unlabelled;
  for (const auto& [stratum, key, row] : order) {
    for (std::size_t at = 0; at < owed.size(); ++at) {
      const double share = at < shares.size() ? shares[at] : unused;
      owed[at] = share > 1e-9 ? owed[at] + share : -HUGE_VAL;
    }
    const bool opens_class = std::exchange(previous, stratum) != stratum && shares[0] > 0;
    const std::size_t chosen = opens_class ? 0 : std::ranges::max_element(owed) - owed.begin();
    owed[chosen] -= 1;
    if (chosen < all_splits.size()) nodes.add_to(all_splits[chosen], row);
  }
}

}  // namespace halognn
