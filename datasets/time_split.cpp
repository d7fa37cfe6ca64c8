#include "datasets/time_split.h"

#include <bit>
#include <cmath>

#include "base/error.h"
#include "datasets/links/distinct_pairs.h"
#include "datasets/splits.h"
#include "graph/edge_sorter.h"

namespace halognn {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

// Whole numbers in the order of the times.
std::uint64_t order_of_time(double time) {
  const auto bits = std::bit_cast<std::uint64_t>(time + 0.0);
  return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
}

double time_of_order(std::uint64_t order) {
  return std::bit_cast<double>((order & sign_bit) != 0 ? order & ~sign_bit : ~order);
}

constexpr std::uint8_t bit_of(Split split) { return static_cast<std::uint8_t>(split); }

class TimeCuts {
 public:
  // `orders` are those of the examples' times.
  TimeCuts(const Spool<std::uint64_t>& orders, const RawDataset& raw,
           std::span<const double> shares, const Notify& notify)
      : cuts_(shares, [&](double share) { return cut_at(orders, share); }) {
    const Times& kind = raw.node_times.values.empty() ? raw.edge_times : raw.node_times;
    const auto shown = [&](std::uint64_t order) { return kind.shown(time_of_order(order)); };
    for (std::size_t at = 0; at < all_splits.size(); ++at) {
      std::uint64_t first = UINT64_MAX;
      std::uint64_t last = 0;
      orders.for_each([&](Count /*example*/, std::uint64_t order) {
        if ((splits_at(time_of_order(order)) & bit_of(all_splits[at])) == 0) return;
        first = std::min(first, order);
        last = std::max(last, order);
      });
      if (first <= last) {
        notify(fmt::format("the {} split runs from {} to {}", split_name(all_splits[at]),
                           shown(first), shown(last)));
      } else if (shares[at] > 0) {
        throw InputError(
            "{}: the {} split would be empty, since examples of one time stay together; change the "
            "shares of --split, or give finer times",
            kind.origin, split_name(all_splits[at]));
      }
    }
  }

  // No bit is set for NaN.
  [[nodiscard]] std::uint8_t splits_at(double time) const {
    if (std::isnan(time)) return 0;
    const Split split = cuts_.split_at(order_of_time(time));
    return split == Split::train ? bit_of(split) : bit_of(split) | bit_of(Split::later);
  }
  [[nodiscard]] bool is_later(double time) const {
    return (splits_at(time) & bit_of(Split::later)) != 0;
  }
  [[nodiscard]] std::uint8_t split_of_example(double time) const {
    return splits_at(time) & ~bit_of(Split::later);
  }

 private:
  // The examples before the cut have lower orders, and there is at least one.
  static std::uint64_t cut_at(const Spool<std::uint64_t>& orders, double share) {
    const Count place = std::llround(share * static_cast<double>(orders.size()));
    if (place >= orders.size()) return UINT64_MAX;
    const std::uint64_t there = key_at_place(orders, std::max<Count>(place, 0));
    Count before = 0;
    Count through = 0;
    orders.for_each([&](Count /*example*/, std::uint64_t order) {
      before += order < there ? 1 : 0;
      through += order <= there ? 1 : 0;
    });
    return before > 0 && place - before <= through - place ? there : there + 1;
  }

  SplitCuts cuts_;
};

std::vector<double> times_of_nodes(const RawDataset& raw) {
  std::vector<double> times = raw.node_times.values.read_all();
  times.resize(raw.dataset.nodes.size(), NAN);
  return times;
}

// Calls visit(batch, the times of its edges).
template <class Visit>
void for_each_timed_batch(const RawDataset& raw, bool from_ends, Visit visit) {
  const std::vector<double> nodes = from_ends ? times_of_nodes(raw) : std::vector<double>();
  Count done = 0;
  raw.edges.batches()([&](const EdgeBatch& batch) {
    std::vector<double> times = read_padded(raw.edge_times.values, done, batch.size(), double{NAN});
    for (Count at = 0; at < batch.size() && from_ends; ++at) {
      if (std::isnan(times[at]))
        times[at] = std::fmax(nodes[batch.ends[at].source], nodes[batch.ends[at].destination]);
    }
    visit(batch, times);
    done += batch.size();
  });
}

void mark_later_edges(RawDataset& raw, bool from_ends, const TimeCuts& cuts) {
  Spool<std::int32_t> types;
  bool has_any = false;
  for_each_timed_batch(raw, from_ends,
                       [&](const EdgeBatch& batch, const std::vector<double>& times) {
                         for (Count at = 0; at < batch.size(); ++at) {
                           const bool is_later = cuts.is_later(times[at]);
                           has_any |= is_later;
                           types.push_back((batch.data.types.empty() ? 0 : batch.data.types[at]) +
                                           (is_later ? later_edge : 0));
                         }
                       });
  if (has_any) raw.edges.data.types = std::move(types);
}

std::string named_node(const NodeData& nodes, GlobalId row) {
  const std::string id = quote(nodes.id_of(row, row));
  return nodes.types.empty()
             ? id
             : fmt::format("{} of type {}", id, quote(nodes.types[type_at(nodes.types, row)].name));
}

void require_time(double time, const NodeData& nodes, Ends edge) {
  if (!std::isnan(time)) return;
  throw InputError(
      "the edge from {} to {} has no time to be split by; give its table a time-column, or that of "
      "one of its ends",
      named_node(nodes, edge.source), named_node(nodes, edge.destination));
}

}  // namespace

void split_nodes_by_time(RawDataset& raw, const ImportOptions& options, const Notify& notify) {
  NodeData& nodes = raw.dataset.nodes;
  const std::vector<double> times = times_of_nodes(raw);
  Spool<std::uint64_t> orders;
  for (GlobalId row = 0; row < nodes.size(); ++row) {
    if (nodes.labels[row] == unlabelled) continue;
    if (std::isnan(times[row])) {
      throw InputError(
          "the labelled node {} has no time to be split by; give its table a time-column, or give "
          "it a key to a row that has a time",
          named_node(nodes, row));
    }
    orders.push_back(order_of_time(times[row]));
  }
  const TimeCuts cuts(orders, raw, options.split, notify);
  for (GlobalId row = 0; row < nodes.size(); ++row) {
    nodes.splits[row] = cuts.splits_at(times[row]);
    if (nodes.labels[row] == unlabelled) nodes.splits[row] &= bit_of(Split::later);
  }
  if (!raw.edge_times.values.empty()) mark_later_edges(raw, false, cuts);
}

void split_edges_by_time(RawDataset& raw, NodeData& examples, const ImportOptions& options,
                         const Notify& notify) {
  std::vector<double> own;
  Spool<std::uint64_t> orders;
  for_each_timed_batch(raw, true, [&](const EdgeBatch& batch, const std::vector<double>& times) {
    for (Count at = 0; at < batch.size() && std::ssize(own) < examples.size(); ++at) {
      const bool is_example = examples.labels[own.size()] != unlabelled;
      own.push_back(is_example ? times[at] : NAN);
      if (!is_example) continue;
      require_time(times[at], raw.dataset.nodes, batch.ends[at]);
      orders.push_back(order_of_time(times[at]));
    }
  });
  const TimeCuts cuts(orders, raw, options.split, notify);
  std::ranges::transform(own, examples.splits.begin(),
                         [&](double time) { return cuts.split_of_example(time); });
  mark_later_edges(raw, true, cuts);
}

void split_links_by_time(RawDataset& raw, const ImportOptions& options, const Notify& notify) {
  // While the links are sorted, a time travels as two features.
  using Halves = std::array<float, 2>;
  const auto type = raw.dataset.task.link_type;
  EdgeList links{.data = {.feature_columns = 2}};
  for_each_timed_batch(raw, true, [&](const EdgeBatch& batch, const std::vector<double>& times) {
    for (Count at = 0; at < batch.size(); ++at) {
      const Ends ends = batch.ends[at];
      if (ends.source == ends.destination || (type && batch.data.types[at] != type) ||
          (!batch.data.weights.empty() && batch.data.weights[at] == 0))
        continue;
      require_time(times[at], raw.dataset.nodes, ends);
      links.ends.push_back(in_pair_order(ends));
      links.data.features.append(std::bit_cast<Halves>(times[at]));
    }
  });
  if (links.size() == 0) return;
  Spool<std::uint64_t> orders;
  for_each_pair(sort_edges(std::move(links), raw.dataset.nodes.size()), [&](const PairEdges& pair) {
    double first = HUGE_VAL;
    for (Count edge = pair.first; edge < pair.end; ++edge) {
      const std::span<const float> halves = pair.data.features_of(edge);
      first = std::min(first, std::bit_cast<double>(Halves{halves[0], halves[1]}));
    }
    orders.push_back(order_of_time(first));
  });
  const TimeCuts cuts(orders, raw, options.split, notify);
  Spool<std::uint8_t> own;
  for_each_timed_batch(raw, false,
                       [&](const EdgeBatch& /*batch*/, const std::vector<double>& times) {
                         for (const double time : times) own.push_back(cuts.splits_at(time));
                       });
  raw.edge_splits = {};
  for_each_timed_batch(raw, true, [&](const EdgeBatch& batch, const std::vector<double>& times) {
    std::vector<std::uint8_t> splits = own.read(raw.edge_splits.size(), batch.size());
    for (Count at = 0; at < batch.size(); ++at) {
      // Its ends can show that another kind of edge came late, but not that it came early.
      if (!type || batch.data.types[at] == type || cuts.is_later(times[at]))
        splits[at] = cuts.splits_at(times[at]);
    }
    raw.edge_splits.append(splits);
  });
}

}  // namespace halognn
