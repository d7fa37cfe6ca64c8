// A counting sort. One pass first deals many edges into ranges, which fit the cache or at least the
// memory.
#include "graph/edge_sorter.h"

#include <fmt/format.h>
#include <tuple>

#include "base/memory/budget.h"

namespace halognn {
namespace {

// Nearly every edge misses the cache, so its place is announced this far ahead.
constexpr Count sort_lookahead = 32;
constexpr Count least_range_bytes = 1 << 20;

struct Arc {
  PackedId source;
  std::int32_t type;
  Count arrival;

  bool operator<(const Arc& other) const {
    return std::tie(source, type, arrival) < std::tie(other.source, other.type, other.arrival);
  }
};

// Puts entry_of(batch, edge) in each edge's row. `offsets` are those of rows from `first_row`.
template <class Entry, class EntryOf>
BasicCsr<Entry> place_in_rows(const Blocks<EdgeBatch>& edges, GlobalId first_row,
                              std::span<const Count> offsets, EntryOf entry_of) {
  // Until all edges are placed, offset r + 1 is the next free place of row r.
  BasicCsr<Entry> rows{std::vector<Count>(offsets.size()),
                       std::vector<Entry>(offsets.back() - offsets.front())};
  for (std::size_t row = 1; row < offsets.size(); ++row)
    rows.offsets[row] = offsets[row - 1] - offsets.front();
  std::vector<Count> places;
  edges([&](const EdgeBatch& batch) {
    const auto next_of = [&](Count edge) {
      return &rows.offsets[batch.ends[std::min(edge, batch.size() - 1)].destination - first_row +
                           1];
    };
    places.resize(batch.size());
    for (Count edge = 0; edge < batch.size(); ++edge) {
      __builtin_prefetch(next_of(edge + sort_lookahead));
      places[edge] = (*next_of(edge))++;
    }
    for (Count edge = 0; edge < batch.size(); ++edge) {
      __builtin_prefetch(&rows.entries[places[std::min(edge + sort_lookahead, batch.size() - 1)]],
                         1);
      rows.entries[places[edge]] = entry_of(batch, edge);
    }
  });
  return rows;
}

void append_plain_rows(const Blocks<EdgeBatch>& edges, GlobalId first_row,
                       std::span<const Count> offsets, SpooledGraph& graph) {
  Graph rows = place_in_rows<PackedId>(
      edges, first_row, offsets,
      [](const EdgeBatch& batch, Count edge) { return batch.ends[edge].source; });
  rows.sort_rows();
  graph.sources.append(rows.entries);
}

void append_rows_with_data(const Blocks<EdgeBatch>& edges, GlobalId first_row,
                           std::span<const Count> offsets, SpooledGraph& graph) {
  EdgeData arrived;
  Count arrivals = 0;
  BasicCsr<Arc> rows =
      place_in_rows<Arc>(edges, first_row, offsets, [&](const EdgeBatch& batch, Count edge) {
        if (arrivals == 0) arrived.reserve_like(batch.data, offsets.back() - offsets.front());
        arrived.append(batch.data, edge);
        const auto [source, destination] = batch.ends[edge];
        const bool by_type = !batch.data.types.empty() && source != destination;
        return Arc{source, by_type ? batch.data.types[edge] : 0, arrivals++};
      });
#pragma omp parallel for schedule(dynamic, 256)
  for (Count row = 0; row < rows.rows(); ++row)
    std::sort(rows.entries.begin() + rows.offsets[row],
              rows.entries.begin() + rows.offsets[row + 1]);
  for (const Arc& arc : rows.entries) {
    graph.sources.push_back(arc.source);
    graph.data.append(arrived, arc.arrival);
  }
}

std::vector<EdgeList> deal_into_ranges(const Blocks<EdgeBatch>& edges,
                                       const std::vector<GlobalId>& bounds) {
  // A search starts from the range of the first row of a stretch.
  constexpr Count stretch = 1024;
  std::vector<Count> first_ranges;
  for (GlobalId row = 0; row < bounds.back(); row += stretch)
    first_ranges.push_back(std::ranges::upper_bound(bounds, row) - bounds.begin() - 1);
  std::vector<EdgeList> ranges(bounds.size() - 1);
  edges([&](const EdgeBatch& batch) {
    const bool has_data = !batch.data.empty();
    for (Count edge = 0; edge < batch.size(); ++edge) {
      const Ends ends = batch.ends[edge];
      Count range = first_ranges[ends.destination / stretch];
      while (ends.destination >= bounds[range + 1]) ++range;
      ranges[range].ends.push_back(ends);
      if (has_data) ranges[range].data.append(batch.data, edge);
    }
  });
  return ranges;
}

Count range_bytes_for(Count all_bytes, Count open_bytes) {
  constexpr Count cached_bytes = 2 << 20;
  constexpr Count most_ranges = 256;
  const Count spare = MemoryBudget::spare_bytes();
  const Count ranges = std::clamp<Count>(spare / 4 / open_bytes, 1, most_ranges);
  return std::max(least_range_bytes,
                  std::min(spare / 2, std::max(cached_bytes, all_bytes / ranges)));
}

// Both passes have the same edges.
SpooledGraph sort_in_two_passes(const Blocks<EdgeBatch>& first_pass, const Blocks<EdgeBatch>& edges,
                                Count nodes, std::optional<Count> range_bytes) {
  SpooledGraph graph{std::vector<Count>(nodes + 1)};
  std::vector<Count>& offsets = graph.offsets;
  Count data_width = 0;
  first_pass([&](const EdgeBatch& batch) {
    data_width = std::max(data_width, batch.data.width());
    for (Count edge = 0; edge < batch.size(); ++edge) {
      __builtin_prefetch(
          &offsets[batch.ends[std::min(edge + sort_lookahead, batch.size() - 1)].destination +
                   Count{1}],
          1);
      ++offsets[batch.ends[edge].destination + Count{1}];
    }
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  const Count edge_bytes =
      data_width == 0 ? sizeof(PackedId) : sizeof(Arc) + data_width * sizeof(float);
  // Each range has a page open for each kind of value.
  const Count open_bytes = ScratchFile::slot_bytes * (2 + std::min<Count>(data_width, 3));
  if (!range_bytes)
    range_bytes =
        range_bytes_for(nodes * Count{sizeof(Count)} + graph.size() * edge_bytes, open_bytes);
  const std::vector<GlobalId> bounds = cut_rows(nodes, *range_bytes, [&](GlobalId row) {
    return row * Count{sizeof(Count)} + offsets[row] * edge_bytes;
  });
  const auto append = data_width == 0 ? append_plain_rows : append_rows_with_data;
  const Count count = std::ssize(bounds) - 1;
  if (count <= 1) {
    append(edges, 0, offsets, graph);
    return graph;
  }
  require_memory(count, open_bytes, fmt::format("sorting {} edges", graph.size()),
                 "use a larger machine");
  std::vector<EdgeList> ranges = deal_into_ranges(edges, bounds);
  for (Count range = 0; range < count; ++range) {
    const EdgeList own = std::move(ranges[range]);
    append(own.batches(), bounds[range],
           std::span(offsets).subspan(bounds[range], bounds[range + 1] - bounds[range] + 1), graph);
  }
  return graph;
}

}  // namespace

SpooledGraph sort_edges(const Blocks<EdgeBatch>& edges, Count nodes,
                        std::optional<Count> range_bytes) {
  return sort_in_two_passes(edges, edges, nodes, range_bytes);
}

SpooledGraph sort_edges(EdgeList edges, Count nodes) {
  return sort_in_two_passes(edges.batches(), edges.drain(), nodes, {});
}

SpooledGraph transposed(const SpooledGraph& graph) {
  const auto reverses = [&](const auto& visit) {
    graph.runs()([&](const GraphRun& run) {
      EdgeBatch batch;
      batch.ends.reserve(run.rows.size());
      run.rows.for_each([&](Count row, PackedId source) {
        batch.ends.push_back({static_cast<PackedId>(run.first_row + row), source});
      });
      visit(std::move(batch));
    });
  };
  return sort_edges(reverses, graph.rows());
}

}  // namespace halognn
