#include "datasets/tables/label_columns.h"

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/columns/value_reader.h"
#include "datasets/input/marks.h"
#include "datasets/labels/label_arrays.h"
#include "datasets/labels/label_marks.h"

namespace halognn {

LabelColumns::LabelColumns(std::vector<Count> columns, bool are_named, const Table& table,
                           const ImportOptions& options)
    : table_(table),
      options_(options),
      columns_(std::move(columns)),
      are_named_(are_named),
      waiting_(columns_),
      surveys_(columns_.size(), ColumnSurvey(false)),
      classes_(columns_.empty() ? "" : "column " + quote(table.columns()[columns_[0]]),
               options.tables.label_separator.empty() ? LabelSource::text : LabelSource::lists,
               options.labels) {
  for (const Count column : columns_) names_.push_back(table.columns()[column]);
}

void LabelColumns::add_listed(std::string_view name, const Cell& list, const Place& place) {
  if (name.empty()) return;
  const std::int32_t number = classes_.number_of(name, place);
  last_row_with_.resize(classes_.labels().size(), -1);
  if (std::exchange(last_row_with_[number], cells_.rows()) == cells_.rows()) {
    throw InputError("{}: {} lists {} twice; list a node's classes by name, or give each a column",
                     place(), quote(list.text()), quote(name));
  }
  cells_.entries.push_back(number);
}

// The list [] says that a node has none of the labels, and a blank that they are unknown.
void LabelColumns::read_list(const Cell& cell, const Place& place) {
  if (cell.type.is_list)
    return cell.for_each_entry(
        [&](const Cell& entry) { add_listed(entry.or_null().text(), cell, place); });
  const std::string text = cell.text();
  if (classes_.is_none(text)) return cells_.entries.push_back(unlabelled);
  split_words(text == "set()" ? "" : without_list_brackets(text), words_,
              options_.tables.label_separator);
  for (const std::string_view word : words_) add_listed(trimmed(word, " '\""), cell, place);
}

bool LabelColumns::is_unknown(std::string_view cell) const {
  return is_missing(cell) || classes_.is_none(cell);
}

void LabelColumns::survey(const Cell& cell, char separator, ColumnSurvey& own) {
  if (cell.type.is_list) return classes_.set_source(LabelSource::lists);
  if (cell.type.is_category && !are_lists()) classes_.set_source(LabelSource::categories);
  const std::string text = cell.text();
  if (is_unknown(text)) return;
  own.see(cell, separator);
  fractions_by_point_.see(cell.is_number() ? cell.number() : label_amount(text).value_or(0));
  fractions_by_comma_.see(cell.is_number() ? cell.number() : label_amount(text, true).value_or(0));
}

void LabelColumns::read(const Batch& batch, std::span<const Count> rows) {
  if (columns_.empty()) return;
  for (const Count row : rows) {
    for (std::size_t at = 0; at < columns_.size(); ++at)
      survey(batch.value(row, columns_[at]).without_padding(), batch.separator(), surveys_[at]);
  }
  waiting_.append(batch, rows);
}

bool LabelColumns::are_targets() const {
  if (classes_.source() == LabelSource::categories && !options_.labels.task) return false;
  DecimalMark mark = options_.tables.decimal_mark;
  if (mark == DecimalMark::automatic) mark = surveys_[0].decimal_mark(mark);
  return !are_lists() && (mark == DecimalMark::comma ? fractions_by_comma_ : fractions_by_point_)
                             .says_targets(options_.labels);
}

// Lists of numbers may be a node's targets, or its 0 or 1 for each label, and not its classes.
void LabelColumns::refuse_vectors() const {
  const IdIndex& labels = classes_.labels();
  bool are_bits = cells_.size() > cells_.rows();
  bool has_fractions = false;
  for (Count number = 0; number < labels.size(); ++number) {
    const auto value = parse_number(text_at(labels.texts(), number));
    are_bits &= value == 0 || value == 1;
    has_fractions |= value && *value != std::trunc(*value);
  }
  for (Count row = 0; row < cells_.rows(); ++row)
    are_bits &= cells_[row].size() == 2 || std::ranges::count(cells_[row], unlabelled) == 1;
  const bool are_numbers =
      are_bits || has_fractions || options_.labels.task == TaskKind::regression;
  if (columns_.size() > 1 || (are_numbers && options_.tables.label_separator.empty())) {
    throw InputError(
        "{}: column {} holds lists, which can only name all of a node's classes; give each target "
        "or label a column of numbers, and name them all in --label-column",
        classes_.first_place(0), quote(names_[0]));
  }
}

void LabelColumns::finish_targets(Dataset& dataset) {
  std::vector<ValueReader> readers;
  readers.reserve(surveys_.size());
  for (const ColumnSurvey& survey : surveys_) {
    // Unless the user has named the task, "3,7" may list two classes.
    const bool has_commas = options_.labels.task && survey.may_be_pairs();
    readers.emplace_back(ColumnKind::numbers, survey, options_.tables,
                         Habits{has_commas ? DecimalMark::comma : DecimalMark::automatic},
                         "pass --task classes if the labels are classes");
  }
  std::vector<double> values;
  waiting_.drain([&](const StoredRow& row) {
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      const std::string cell = row.cells[at].text();
      const Place place = [&] { return row.place_in(names_[at]); };
      if (is_unknown(cell)) {
        values.push_back(NAN);
      } else if (parse_shown_number(cell)) {
        values.push_back(
            checked_target(readers[at].read_value(row.cells[at], place), options_.labels, place));
      } else {
        throw InputError(
            "{0}: {1} is not a number, as a target must be; correct it, or pass --unlabelled={1} "
            "if it means none, or --task classes if the labels are classes",
            place(), quote(cell));
      }
    }
  });
  set_targets(dataset, std::move(values), names_);
}

void LabelColumns::number_classes() {
  waiting_.drain([&](const StoredRow& row) {
    const Place place = [&] { return row.place(); };
    for (const Cell& cell : row.cells) {
      are_lists() ? read_list(cell, place)
                  : cells_.entries.push_back(classes_.number_of(cell.text(), place));
    }
    cells_.end_row();
  });
}

// Gephi's Label column is what it shows beside a node: a name, or the id again.
bool LabelColumns::look_like_names(const NodeData& nodes) const {
  constexpr Count fewest_rows = 12;
  if (are_named_ || are_lists() || cells_.rows() < fewest_rows ||
      !nearly_all_differ(classes_.labels().size(), cells_.rows()))
    return false;
  Count names = 0;
  for (Count row = 0; row < cells_.rows(); ++row) {
    const std::string_view text = text_at(classes_.labels().texts(), cells_.entries[row]);
    names += !label_number(text) || text == text_at(nodes.names, row) ? 1 : 0;
  }
  return 2 * names > cells_.rows();
}

void LabelColumns::finish_lists(Dataset& dataset, const Notify& notify) {
  dataset.class_names = classes_.set_classes(cells_.entries, notify);
  if (dataset.class_names.empty()) return;
  refuse_vectors();
  NodeData& nodes = dataset.nodes;
  start_label_columns(nodes, std::ssize(dataset.class_names), "column " + quote(names_[0]));
  for (Count row = 0; row < cells_.rows(); ++row) {
    const std::span<const std::int32_t> labels = cells_[row];
    if (!labels.empty() && std::ranges::count(labels, unlabelled) == std::ssize(labels)) continue;
    for (Count column = 0; column < nodes.label_columns; ++column)
      nodes.set_answer(row, column, false);
    for (const std::int32_t label : labels) {
      if (label != unlabelled) nodes.set_answer(row, label, true);
    }
  }
}

void LabelColumns::finish_tasks(Dataset& dataset, const Notify& notify) {
  std::vector<double> meanings;
  for (Count number = 0; number < classes_.labels().size(); ++number) {
    const std::string_view text = text_at(classes_.labels().texts(), number);
    const auto truth = parse_truth(text);
    meanings.push_back(is_unknown(text) ? NAN
                       : truth          ? (*truth ? 1 : 0)
                                        : label_number(text).value_or(2));
    if (!is_unknown(text) && meanings.back() != 0 && meanings.back() != 1) {
      throw InputError(
          "{}: {} is not 0, 1 or empty, as each of several label columns must be; correct it, "
          "name it in --unlabelled, or pass --task regression for numbers to predict",
          classes_.first_place(number), quote(text));
    }
  }
  const auto values = [&](const auto& visit) {
    for (Count row = 0; row < cells_.rows(); ++row) {
      std::vector<double> answers;
      for (const std::int32_t number : cells_[row]) answers.push_back(meanings[number]);
      visit(std::move(answers));
    }
  };
  set_labels(dataset,
             {values, std::ssize(columns_), [](Count /*row*/) { return "--label-column"; }},
             options_.labels, notify);
  dataset.class_names = names_;
}

void LabelColumns::finish(Dataset& dataset, ColumnUses& uses, const Notify& notify) {
  if (columns_.empty()) return;
  if (are_targets()) {
    for (const std::string& name : names_) uses.add("target of a regression", name);
    return finish_targets(dataset);
  }
  number_classes();
  if (look_like_names(dataset.nodes))
    return uses.add("left out as names, unless --label-column names it", names_[0]);
  for (const std::string& name : names_) uses.add("label", name);
  if (columns_.size() == 1) dataset.given_types.labels = table_.given_type(columns_[0]);
  if (are_lists()) return finish_lists(dataset, notify);
  if (columns_.size() > 1) return finish_tasks(dataset, notify);
  dataset.nodes.labels = std::move(cells_.entries);
  dataset.class_names = classes_.set_classes(dataset.nodes.labels, notify);
}

}  // namespace halognn
