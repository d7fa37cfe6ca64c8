#include "datasets/dangling_edges.h"

#include "base/error.h"

namespace halognn {

EdgeList edges_between_rows(const Blocks<std::vector<GlobalId>>& pairs, const SpooledEdgeData& data,
                            const NodeCount& count, const PlaceOfRow& place_of, bool drop,
                            const Notify& notify) {
  DanglingEdges dangling(drop, fmt::format("{}, with {} rows from 0,", count.witness, count.nodes));
  const auto is_row = [&](GlobalId id) { return id >= 0 && id < count.nodes; };
  const bool has_data = data.width() > 0;
  const Count step = rows_per_block(data.width());
  EdgeList edges;
  Count first = 0;
  pairs([&](const std::vector<GlobalId>& ids) {
    const Count size = std::ssize(ids) / 2;
    EdgeData own;
    for (Count edge = 0, at = 0; edge < size; ++edge, at = at + 1 == step ? 0 : at + 1) {
      if (at == 0) own = data.read(first + edge, std::min(step, size - edge));
      const GlobalId source = ids[2 * edge];
      const GlobalId destination = ids[2 * edge + 1];
      if (is_row(source) && is_row(destination)) {
        edges.add(source, destination);
        if (has_data) edges.data.append(own, at);
      } else {
        dangling.add(std::to_string(is_row(source) ? destination : source),
                     [&] { return place_of(first + edge); });
      }
    }
    first += size;
  });
  dangling.settle(edges.size(), notify);
  return edges;
}

void DanglingEdges::add(std::string_view id, const Place& place) {
  if (count_++ == 0) first_ = fmt::format("{}: {} has no node {}", place(), node_file_, quote(id));
}

void DanglingEdges::settle(Count kept, const Notify& notify) const {
  if (count_ == 0) return;
  if (count_ > kept && (kept == 0 || !drop_)) {
    throw InputError(
        "{}, and {} of {} edges dangle like it; check that both files use the same ids, and "
        "--id-column{}",
        first_, count_, count_ + kept, kept == 0 ? "" : ", or pass --drop-dangling");
  }
  if (!drop_) {
    throw InputError("{}; add it, or pass --drop-dangling to leave out the {} edge(s) that dangle",
                     first_, count_);
  }
  notify(fmt::format("dropped {} dangling edge(s); the first is at {}", count_, first_));
}

}  // namespace halognn
