#include "datasets/tables/edge_examples.h"

#include "base/error.h"
#include "datasets/labels/label_twin.h"

namespace halognn {
namespace {

std::optional<Count> take_edge_label(ColumnPicker& picker, const ImportOptions& options) {
  ColumnRole role = label_role(options.tables.edge_label_column);
  role.flag = "--edge-label-column";
  // New data need not have labels.
  if (!role.chosen.empty())
    return options.repeats_earlier && !picker.has(role) ? std::nullopt : picker.take(role);
  const auto usual = options.wants_pairs() ? picker.take(role) : std::nullopt;
  if (!usual) return std::nullopt;
  throw InputError(
      "--task links takes every row for a link, but the edges' column {0} may say that some are "
      "none; to learn it, pass --edge-label-column {0} and no --task, or else pass "
      "--ignore-columns {0}",
      quote(picker.name(*usual)));
}

}  // namespace

EdgeExamples::EdgeExamples(const Table& table, ColumnPicker& picker, const ImportOptions& options)
    : picker_(picker),
      options_(options),
      label_(take_edge_label(picker, options)),
      splits_(options.wants_pairs() ? SplitColumns(picker, options.tables.split_column)
                                    : SplitColumns()),
      labels_(label_ ? std::vector{*label_} : std::vector<Count>(), true, table, options) {}

void EdgeExamples::read(const Batch& batch, std::span<const Count> rows, RawDataset& raw) {
  labels_.read(batch, rows);
  rows_ += std::ssize(rows);
  if (splits_.columns().empty()) return;
  for (const Count row : rows) raw.edge_splits.push_back(splits_.splits_in(batch, row));
}

void EdgeExamples::refuse_twins(const SpooledEdgeData& data, const NodeData& labels) const {
  const auto refuse = [&](const Spool<float>& values, Count columns, const char* what,
                          const char* remedy) {
    if (values.empty() || options_.labels.as_given) return;
    std::vector<Count> all(columns);
    std::iota(all.begin(), all.end(), 0);
    const auto twin = find_label_twin(values.blocks(columns), columns, all, labels);
    if (!twin || twin->may_be_measured) return;
    throw InputError(
        "{}: {} merely repeats the label in column {}, and would give it away; {}, or pass "
        "--labels-as-given if it is known before the label",
        options_.tables.edges.at(0).string(), what, quote(picker_.name(*label_)), remedy);
  };
  if (!options_.drop_weights) refuse(data.weights, 1, "the weight", "pass --drop-weights");
  refuse(data.features, data.feature_columns, "a feature", "take it out of --edge-feature-columns");
}

void EdgeExamples::finish(RawDataset& raw, ColumnUses& uses, const Notify& notify) {
  for (const Count column : splits_.columns()) uses.add("split", picker_.name(column));
  if (!label_) return;
  Dataset rows{.nodes = NodeData::blank(rows_)};
  labels_.finish(rows, uses, notify);
  refuse_twins(raw.edges.data, rows.nodes);
  raw.edge_labels = std::move(rows.nodes);
  raw.dataset.class_names = std::move(rows.class_names);
  raw.dataset.given_types.labels = rows.given_types.labels;
  raw.dataset.task.kind = rows.task.kind;
}

}  // namespace halognn
