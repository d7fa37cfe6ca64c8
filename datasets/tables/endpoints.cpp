#include "datasets/tables/endpoints.h"

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"
#include "base/shared_tasks.h"
#include "datasets/input/marks.h"

namespace halognn {

Endpoints::Endpoints(const KnownNodes& sources, const KnownNodes& targets, bool drop_dangling)
    : ids_{&sources.ids, &targets.ids},
      first_side_(sources.file.empty() && !targets.file.empty() ? 1 : 0) {
  using enum DanglingEdges::Side;
  const bool are_one = ids_[0] == ids_[1];
  unknown_.emplace_back(sources, drop_dangling, are_one ? both : source);
  if (!are_one) unknown_.emplace_back(targets, drop_dangling, target);
}

void Endpoints::look_up(const Batch& batch, std::size_t side, Count column) {
  // Lookups miss the cache, so they are announced this far ahead.
  constexpr Count lookahead = 32;
  const IdIndex& ids = *ids_[side];
  std::vector<IdIndex::Key>& keys = keys_[side];
  keys.resize(batch.size() + lookahead);
  found_[side].resize(batch.size());
  for (Count row = 0; row < batch.size(); ++row)
    keys[row] = IdIndex::key_of(batch.cell(row, column));
  for (Count row = 0; row < batch.size(); ++row) {
    ids.prefetch(keys[row + lookahead]);
    found_[side][row] = ids.find(keys[row]);
  }
}

const std::vector<Count>& Endpoints::read(const Batch& batch, std::array<Count, 2> columns,
                                          EdgeList& edges) {
  batch.require_ids(columns);
  // With text, the parser keeps the second core busy.
  const Count tasks = batch.is_typed() ? 2 : 1;
  for_each_task(tasks, [&](Count first) {
    for (Count side = first; side < 2; side += tasks) look_up(batch, side, columns[side]);
  });
  kept_.clear();
  for (Count row = 0; row < batch.size(); ++row) {
    const auto is_found = [&](std::size_t side) {
      GlobalId& end = found_[side][row];
      // An earlier row of the batch may have added it.
      if (end == IdIndex::absent) end = ids_[side]->find(keys_[side][row]);
      if (end == IdIndex::absent)
        end = unknown_[side % unknown_.size()].meet(batch.cell(row, columns[side]),
                                                    [&] { return batch.place(row); });
      return end != IdIndex::absent;
    };
    if (!is_found(first_side_) || !is_found(1 - first_side_)) continue;
    edges.add(found_[0][row], found_[1][row]);
    kept_.push_back(row);
  }
  return kept_;
}

void UnknownIds::finish(const EdgeList& edges, const Notify& notify) const {
  // So few come from a stray header, or stand for no node.
  constexpr Count few = 2;
  dangling_.settle(edges, nodes_.ids, notify);
  if (odd_ids_ == 0 || odd_ids_ > few || 2 * odd_ids_ >= nodes_.ids.size()) return;
  throw InputError(
      "{} is no node number, as the other ids are; correct it, or list the nodes with --nodes",
      first_odd_id_);
}

// Numbers that passed through floats come back as 7.0 or 1e+05, beside another column's 7.
void UnknownIds::refuse_twin(std::string_view id, double number, const Place& place) {
  const bool is_float = id.find_first_of(".+") != std::string_view::npos && id[0] != '+';
  has_floats_ |= is_float;
  if (!has_floats_ || number != std::trunc(number)) return;
  const std::string twin = is_float ? fmt::format("{:.0f}", number) : fmt::format("{}.0", id);
  if (nodes_.ids.find(twin) == IdIndex::absent) return;
  throw InputError(
      "{}: the id {} is written {} elsewhere, and ids are text; save them as integers throughout",
      place(), quote(id), quote(twin));
}

GlobalId UnknownIds::meet(std::string_view id, const Place& place) {
  if (!nodes_.file.empty()) {
    nodes_.on_unknown(id);
    dangling_.add(id, place);
    return IdIndex::absent;
  }
  if (is_missing(trimmed(id)) || is_error_cell(id)) {
    throw InputError(
        "{}: the edge's end {} stands for no value; remove the row, or if that is a node's id, "
        "list the nodes with --nodes",
        place(), quote(id));
  }
  const std::optional<double> number = parse_number(id);
  if (is_rounded_number(id)) {
    throw InputError(
        "{}: the id {} is a rounded number, so nodes may have merged; export the ids again as "
        "text, or list the nodes with --nodes",
        place(), quote(id));
  }
  if (number) refuse_twin(id, *number, place);
  if (!(number >= 0) && odd_ids_++ == 0) first_odd_id_ = fmt::format("{}: {}", place(), quote(id));
  return nodes_.ids.insert(id);
}

}  // namespace halognn
