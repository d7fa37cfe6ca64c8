#include "datasets/tables/endpoints.h"

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/input/marks.h"

namespace halognn {

const std::vector<Count>& Endpoints::read(const Batch& batch, std::array<Count, 2> columns,
                                          EdgeList& edges) {
  // Lookups miss the cache, so they are announced this far ahead.
  constexpr Count lookahead = 32;
  keys_.clear();
  for (Count row = 0; row < batch.size(); ++row) {
    for (const Count column : columns) keys_.push_back(IdIndex::key_of(batch.cell(row, column)));
  }
  keys_.resize(keys_.size() + lookahead);
  kept_.clear();
  for (Count row = 0; row < batch.size(); ++row) {
    std::array<GlobalId, 2> ends{};
    for (const Count side : {0, 1}) {
      const IdIndex::Key* key = &keys_[2 * row + side];
      nodes_.ids.prefetch(key[lookahead]);
      ends[side] = nodes_.ids.find(*key);
      if (ends[side] == IdIndex::absent) ends[side] = meet(batch, row, columns[side]);
    }
    if (ends[0] == IdIndex::absent || ends[1] == IdIndex::absent) {
      dangling_.add(batch.cell(row, columns[ends[0] == IdIndex::absent ? 0 : 1]),
                    [&] { return batch.place(row); });
      continue;
    }
    edges.add(ends[0], ends[1]);
    kept_.push_back(row);
  }
  return kept_;
}

void Endpoints::finish(const EdgeList& edges, const Notify& notify) const {
  // So few come from a stray header, or stand for no node.
  constexpr Count few = 2;
  dangling_.settle(edges, nodes_.ids, notify);
  if (odd_ids_ == 0 || odd_ids_ > few || 2 * odd_ids_ >= nodes_.ids.size()) return;
  throw InputError(
      "{} is no node number, as the other ids are; correct it, or list the nodes with --nodes",
      first_odd_id_);
}

// Numbers that passed through floats come back as 7.0 or 1e+05, beside another column's 7.
void Endpoints::refuse_twin(std::string_view id, double number, const Batch& batch, Count row) {
  const bool is_float = id.find_first_of(".+") != std::string_view::npos && id[0] != '+';
  has_floats_ |= is_float;
  if (!has_floats_ || number != std::trunc(number)) return;
  const std::string twin = is_float ? fmt::format("{:.0f}", number) : fmt::format("{}.0", id);
  if (nodes_.ids.find(twin) == IdIndex::absent) return;
  throw InputError(
      "{}: the id {} is written {} elsewhere, and ids are text; save them as integers throughout",
      batch.place(row), quote(id), quote(twin));
}

GlobalId Endpoints::meet(const Batch& batch, Count row, Count column) {
  const std::string_view id = batch.cell(row, column);
  if (!nodes_.file.empty()) {
    nodes_.on_unknown(id);
    return IdIndex::absent;
  }
  if (is_missing(trimmed(id)) || is_error_cell(id)) {
    throw InputError(
        "{}: the edge's end {} stands for no value; remove the row, or if that is a node's id, "
        "list the nodes with --nodes",
        batch.place(row), quote(id));
  }
  const std::optional<double> number = parse_number(id);
  if (is_rounded_number(id)) {
    throw InputError(
        "{}: the id {} is a rounded number, so nodes may have merged; export the ids again as "
        "text, or list the nodes with --nodes",
        batch.place(row), quote(id));
  }
  if (number) refuse_twin(id, *number, batch, row);
  if (!(number >= 0) && odd_ids_++ == 0)
    first_odd_id_ = fmt::format("{}: {}", batch.place(row), quote(id));
  return nodes_.ids.insert(id);
}

}  // namespace halognn
