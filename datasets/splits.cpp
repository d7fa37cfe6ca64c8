#include "datasets/splits.h"

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/random.h"

namespace halognn {
namespace {

// Random features are drawn from the same seed and ids.
enum class SplitStream { order = 1 };

// Multi-label nodes that have none of the labels make one more stratum.
std::vector<std::int32_t> strata_of(const NodeData& nodes) {
  std::vector<std::int32_t> strata = nodes.labels;
  if (nodes.label_columns == 0) return strata;
  std::vector<Count> sizes(nodes.label_columns + 1);
  sizes.back() = nodes.size() + 1;
  for (Count at = 0; at < nodes.size() * nodes.label_columns; ++at) {
    if (nodes.answer(at / nodes.label_columns, at % nodes.label_columns) == Answer::yes)
      ++sizes[at % nodes.label_columns];
  }
  for (Count row = 0; row < nodes.size(); ++row) {
    if (strata[row] == unlabelled) continue;
    strata[row] = narrow<std::int32_t>(nodes.label_columns);
    for (std::int32_t column = 0; column < nodes.label_columns; ++column) {
      if (nodes.answer(row, column) == Answer::yes && sizes[column] < sizes[strata[row]])
        strata[row] = column;
    }
  }
  return strata;
}

}  // namespace

const char* split_name(Split split) {
  if (split == Split::train) return "training";
  return split == Split::valid ? "validation" : "test";
}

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
        place(), id(), split_name(Split{nodes.splits[row]}), split_name(split));
  }
  if (split == Split::train && nodes.labels[row] == unlabelled && !dataset.class_names.empty()) {
    throw InputError("{}: training node {} has no label; give it one, or take it out of the split",
                     place(), id());
  }
  nodes.add_to(split, row);
}

void drop_unlabelled_from_splits(NodeData& nodes, const char* kind, const Notify& notify) {
  Count dropped = 0;
  for (Count row = 0; row < nodes.size(); ++row) {
    if (nodes.labels[row] == unlabelled && std::exchange(nodes.splits[row], 0) != 0) ++dropped;
  }
  if (dropped > 0)
    notify(fmt::format("{} {}(s) in a split have no label, so they are left out of it", dropped,
                       kind));
}

std::uint64_t split_order(std::uint64_t seed, std::uint64_t key) {
  return derive_key(seed, SplitStream::order, key);
}

SplitCuts::SplitCuts(std::span<const double> shares,
                     const std::function<std::uint64_t(double share)>& cut_at)
    : train_end_(cut_at(shares[0])),
      valid_start_(std::max(train_end_, cut_at(1 - shares[1] - shares[2]))),
      test_start_(std::max(valid_start_, cut_at(1 - shares[2]))) {}

void draw_split(NodeData& nodes, const std::function<std::uint64_t(Count row)>& key_of,
                const std::vector<std::string>& class_names, std::span<const double> shares,
                std::uint64_t seed) {
  const std::vector<std::int32_t> strata = strata_of(nodes);
  std::vector<std::tuple<std::int32_t, std::uint64_t, GlobalId>> order;
  for (Count row = 0; row < nodes.size(); ++row) {
    nodes.splits[row] = 0;
    if (strata[row] != unlabelled)
      order.emplace_back(strata[row], split_order(seed, key_of(row)), row);
  }
  std::ranges::sort(order);
  // The order is training, unused, validation and test. Growth moves only nodes at a boundary.
  for (auto first = order.begin(); first != order.end();) {
    const std::int32_t stratum = std::get<0>(*first);
    const auto end = std::find_if(first, order.end(),
                                  [&](const auto& node) { return std::get<0>(node) != stratum; });
    // Each class rounds its own way, so that many small ones still keep the shares.
    const std::string name = stratum < std::ssize(class_names) ? class_names[stratum] : "";
    const double rounding = Random(split_order(seed, Fingerprint().add(name).value())).uniform();
    const auto boundary = [&](double share) {
      const auto size = static_cast<double>(end - first);
      auto place = first + static_cast<Count>(std::clamp(share * size + rounding, 1.0, size));
      while (place != end && std::get<1>(*place) == std::get<1>(place[-1])) ++place;
      return place;
    };
    const auto give = [&](Split split, double from, double to) {
      for (auto node = from == 0 ? first : boundary(from), last = boundary(to); node < last; ++node)
        nodes.add_to(split, std::get<2>(*node));
    };
    const double held_out = std::max(shares[0], 1 - shares[1] - shares[2]);
    give(Split::train, 0, shares[0]);
    give(Split::valid, held_out, std::max(held_out, 1 - shares[2]));
    give(Split::test, std::max(held_out, 1 - shares[2]), 1);
    first = end;
  }
}

}  // namespace halognn
