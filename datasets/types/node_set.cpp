#include "datasets/types/node_set.h"

#include <cmath>

#include "base/error.h"
#include "datasets/features.h"
#include "datasets/ids/dangling_edges.h"
#include "datasets/types/column_union.h"
#include "graph/edge_sorter.h"

namespace halognn {
namespace {

// Makes whole rows of the entries that several tables gave.
class RowJoin {
 public:
  explicit RowJoin(const NodeSet& set) : type_(set.name), ids_(set.ids.texts()) {
    for (const NodePart& part : set.parts) {
      const std::vector<Count> places =
          columns.add(part.data.feature_names, part.data.features.columns, part.file);
      tables_with_.resize(columns.width());
      for (const Count place : places) tables_with_[place].push_back(has_node_.size());
      std::vector<bool>& has = has_node_.emplace_back(set.ids.size());
      for (const GlobalId row : part.rows) has[row] = true;
      auto row = part.rows.begin();
      for_each_sparse_block(part.data.features, [&](const SparseMatrix& block) {
        for (Count own = 0; own < block.rows(); ++own, ++row) {
          for (Count at = block.offsets[own]; at < block.offsets[own + 1]; ++at) {
            entries.add(places[block.indices[at]], *row);
            entries.data.weights.push_back(block.values[at]);
          }
        }
      });
    }
    for (std::int32_t column = 0; column < columns.width(); ++column) {
      if (columns.blanks()[column] != 0) filled_.push_back(column);
    }
  }

  [[nodiscard]] SparseMatrix rows_of(const GraphRun& run) const {
    SparseMatrix rows{.columns = columns.width()};
    for (Count row = 0; row < run.rows.rows(); ++row) add_row(run, row, rows);
    return rows;
  }

  ColumnUnion columns;
  EdgeList entries;  // From a column to a row.

 private:
  [[nodiscard]] Count tables_with(Count column, GlobalId node) const {
    return std::ranges::count_if(tables_with_[column],
                                 [&](std::size_t table) { return has_node_[table][node]; });
  }

  void add_row(const GraphRun& run, Count row, SparseMatrix& rows) const {
    const GlobalId node = run.first_row + row;
    auto blank = filled_.begin();
    const auto add_blanks_before = [&](Count end) {
      for (; blank != filled_.end() && *blank < end; ++blank) {
        if (tables_with(*blank, node) > 0) continue;
        rows.indices.push_back(*blank);
        rows.values.push_back(columns.blanks()[*blank]);
      }
    };
    const Count end = run.rows.offsets[row + 1];
    for (Count first = run.rows.offsets[row], next = first; first < end; first = next) {
      const PackedId column = run.rows.entries[first];
      const float value = run.data.weights[first];
      const auto agrees = [&](float other) {
        return other == value || (std::isnan(other) && std::isnan(value));
      };
      while (next < end && run.rows.entries[next] == column && agrees(run.data.weights[next]))
        ++next;
      if (next - first != tables_with(column, node)) {
        throw InputError(
            "the tables of type {} disagree on {} for the id {}; correct it, or leave the column "
            "out of one with ignore-columns",
            quote(type_), quote(columns.name_at(column)), quote(text_at(ids_, node)));
      }
      add_blanks_before(column);
      rows.indices.push_back(narrow<std::int32_t>(column));
      rows.values.push_back(value);
    }
    add_blanks_before(rows.columns);
    rows.offsets.push_back(std::ssize(rows.values));
  }

  std::string type_;
  TextColumn ids_;
  std::vector<std::vector<bool>> has_node_;            // By table.
  std::vector<std::vector<std::size_t>> tables_with_;  // By column.
  std::vector<std::int32_t> filled_;                   // The columns whose blank is not 0.
};

// Ids that are spelt otherwise would become nodes of their own, which no edge reaches.
void check_join(const NodeSet& set, const IdIndex& more, const std::string& file,
                const Notify& notify) {
  DanglingEdges fresh(true, set.file);
  Count known = 0;
  for (Count row = 0; row < more.size(); ++row) {
    const std::string_view id = text_at(more.texts(), row);
    if (set.ids.find(id) == IdIndex::absent) {
      fresh.add(id, [&] { return file; });
    } else {
      ++known;
    }
  }
  if (known < more.size()) fresh.refuse_other_spellings(set.ids);
  notify(fmt::format("{} of the {} nodes in {} are in {} too", known, more.size(), file, set.file));
}

}  // namespace

void NodeSet::add(NodePart part, const Notify& notify) {
  const IdIndex own = std::move(part.listed.ids);
  part.data.nodes.names = {};
  if (!parts.empty()) check_join(*this, own, part.file, notify);
  part.rows.reserve(own.size());
  for (Count row = 0; row < own.size(); ++row)
    part.rows.push_back(ids.insert(text_at(own.texts(), row)));
  file = parts.empty() ? part.file : "the type " + quote(name);
  parts.push_back(std::move(part));
}

void NodeSet::place_after(TextColumn& names) {
  first_row = names.rows();
  if (!parts.empty()) {
    for (Count row = 0; row < ids.size(); ++row) append_text(names, text_at(ids.texts(), row));
    return;
  }
  SortedTexts sorted = sorted_texts(ids);
  for (const std::string& id : sorted.texts) append_text(names, id);
  places = std::move(sorted.places);
}

FeatureStream NodeSet::features(FeatureNames& names) const {
  if (parts.empty()) return {};
  names = parts[0].data.feature_names;
  if (parts.size() == 1) return parts[0].data.features;
  const auto join = std::make_shared<RowJoin>(*this);
  names = join->columns.names();
  if (join->columns.width() == 0) return {};
  return stored_features(join->columns.width(),
                         sort_edges(std::exchange(join->entries, {}), ids.size()),
                         [join](const GraphRun& run) { return join->rows_of(run); });
}

}  // namespace halognn
