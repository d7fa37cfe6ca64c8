#include "partition/dealt_data.h"

#include <tuple>

namespace halognn {
namespace {

// Each of these arrays has as many values for every item.
auto arrays_of(EdgeData& data) { return std::tie(data.weights, data.types, data.features.values); }

auto arrays_of(ListedPairs& pairs, std::vector<GlobalId>& numbers) {
  NodeData& data = pairs.data;
  return std::tie(numbers, pairs.ends, data.labels, data.splits, data.answers, data.values,
                  std::get<DenseMatrix>(data.features).values);
}

// Calls visit(its number, the array) for each.
template <class Arrays, class Visit>
void for_each_array(Arrays arrays, Visit visit) {
  PackedId number = 0;
  std::apply([&](auto&... each) { (visit(number++, each), ...); }, arrays);
}

// Sends item i to parts[i]. A part's items go side by side, so that they share a label.
template <class Arrays, class Send>
void send_items(const Communicator& ranks, Arrays arrays, const std::vector<PartId>& parts,
                const Send& send) {
  if (parts.empty()) return;
  const Graph items = indices_by_value(parts, std::ranges::max(parts) + 1);
  for_each_array(arrays, [&](PackedId number, const auto& array) {
    const auto bytes = std::as_bytes(std::span(array));
    const std::size_t width = bytes.size() / parts.size();
    if (width == 0) return;
    items.for_each([&](Count part, PackedId item) {
      send(rank_of_part(ranks, part), {number, static_cast<PartId>(part)},
           bytes.subspan(item * width, width));
    });
  });
}

// Collective. fill(block, send) calls send_items().
template <class Fill>
DealtArrays deal_arrays(Communicator& ranks, Count blocks, Count parts, Fill fill) {
  DealtArrays dealt(parts);
  deal_in_order<std::byte>(ranks, blocks, fill, [&](Label label, std::span<const std::byte> bytes) {
    std::vector<Spool<std::byte>>& spools = dealt[label.part];
    if (spools.size() <= label.row) spools.resize(label.row + 1);
    spools[label.row].append(bytes);
  });
  return dealt;
}

template <class Arrays>
void unspool(std::vector<Spool<std::byte>> spools, Arrays arrays) {
  spools.resize(std::tuple_size_v<Arrays>);
  for_each_array(arrays, [&](PackedId number, auto& array) {
    array.resize(spools[number].size() / sizeof(array[0]));
    auto next = std::as_writable_bytes(std::span(array)).begin();
    spools[number].blocks()(
        [&](const std::vector<std::byte>& block) { next = std::ranges::copy(block, next).out; });
  });
}

}  // namespace

DealtEdgeData::DealtEdgeData(const DatasetFile& dataset, const SpreadGraph& graph,
                             const Assignment& assignment)
    : columns_(dataset.summary().edge_features), arrays_(assignment.parts) {
  const Count width = dataset.summary().edge_width();
  if (width == 0) return;
  Communicator& ranks = graph.ranks;
  const std::vector<GlobalId> bounds = cut_rows(
      graph.rows(), round_values, [&](GlobalId row) { return graph.offsets[row] * (2 + width); });
  // The rank that reads a block needs its edges' homes.
  const BasicCsr<PartId> homes = moved_rows(graph, assignment.edge_homes, [&](GlobalId vertex) {
    return (std::ranges::upper_bound(bounds, vertex) - bounds.begin() - 1) % ranks.size();
  });
  arrays_ = deal_arrays(
      ranks, std::ssize(bounds) - 1, assignment.parts, [&](Count block, const auto& send) {
        const GlobalId first = bounds[block];
        const GlobalId end = bounds[block + 1];
        EdgeData data = dataset.read_edge_data(graph.offsets[first], graph.offsets[end]);
        send_items(ranks, arrays_of(data),
                   {homes.entries.begin() + homes.offsets[first],
                    homes.entries.begin() + homes.offsets[end]},
                   send);
      });
}

EdgeData DealtEdgeData::take(Count part) {
  EdgeData data{.features = {columns_}};
  unspool(std::move(arrays_[part]), arrays_of(data));
  return data;
}

DealtPairs::DealtPairs(Communicator& ranks, const DatasetFile& dataset, const Graph& owned)
    : arrays_(owned.rows()) {
  const Count pairs = dataset.summary().pairs;
  if (pairs == 0) return;
  ranks.together([&] {
    none_ = dataset.read_pairs(0, 0);
    places_ = places_of_vertices(owned);
  });
  const Count step =
      divide_up(round_values, 4 + dataset.summary().pair_features() + none_.data.value_columns);
  arrays_ =
      deal_arrays(ranks, divide_up(pairs, step), owned.rows(), [&](Count block, const auto& send) {
        ListedPairs listed = dataset.read_pairs(block * step, std::min(pairs, (block + 1) * step));
        std::vector<GlobalId> numbers;
        std::vector<PartId> parts;
        for (Count at = 0; at < listed.data.size(); ++at) {
          numbers.push_back(block * step + at);
          parts.push_back(static_cast<PartId>(places_[listed.ends[2 * at]].owner));
        }
        send_items(ranks, arrays_of(listed, numbers), parts, send);
      });
}

Pairs DealtPairs::take(Count part) {
  ListedPairs listed = none_;
  std::vector<GlobalId> numbers;
  unspool(std::move(arrays_[part]), arrays_of(listed, numbers));
  return placed_pairs(std::move(listed), numbers, places_);
}

std::vector<NodePlace> places_of_vertices(const Graph& owned) {
  std::vector<NodePlace> places(owned.size());
  for (std::int32_t part = 0; part < owned.rows(); ++part) {
    LocalId vertex = 0;
    for (const PackedId row : owned[part]) places[row] = {row, part, vertex++};
  }
  return places;
}

Pairs placed_pairs(ListedPairs listed, const std::vector<GlobalId>& numbers,
                   const std::vector<NodePlace>& places) {
  Pairs pairs{.data = std::move(listed.data)};
  for (std::size_t at = 0; at < numbers.size(); ++at)
    pairs.add(numbers[at], places[listed.ends[2 * at]].vertex, places[listed.ends[2 * at + 1]]);
  return pairs;
}

}  // namespace halognn
