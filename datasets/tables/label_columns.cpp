#include "datasets/tables/label_columns.h"

#include <cmath>
#include <map>

#include "base/error.h"
#include "datasets/input/numbers.h"

namespace halognn {
namespace {

// 7 and 7.0 are one class, but 007 is a name, and 1,000 may not be 1.
std::optional<double> label_value(std::string_view text) {
  if (is_missing_number(text)) return NAN;
  const bool padded = text.size() > 1 && text[0] == '0' && text[1] != '.' && text[1] != ',';
  const bool grouped = text.size() > 4 && text[text.size() - 4] == ',' && text[0] != '0';
  if (padded || grouped || text.starts_with('+')) return std::nullopt;
  const auto value = parse_number(text) ? parse_number(text) : parse_number(text, ',');
  return value && std::abs(*value) < 0x1p53 ? value : std::nullopt;
}

std::string_view without_brackets(std::string_view list) {
  for (const std::string_view pair : {"[]", "()", "{}"}) {
    if (list.starts_with(pair[0]) && list.ends_with(pair[1]))
      return list.substr(1, list.size() - 2);
  }
  return list;
}

void report_doubtful_classes(const std::vector<std::string>& names, const Notify& notify) {
  std::map<std::string, std::string_view> spellings;
  std::string twins;
  for (const std::string& name : names) {
    if (is_missing_number(name))
      notify(fmt::format("{0} is taken as a class; if it means none, pass --unlabelled {0}",
                         quote(name)));
    const auto [first, fresh] = spellings.emplace(lower_case(trimmed(name, " .")), name);
    if (!fresh) twins = fmt::format("{} and {}", quote(first->second), quote(name));
  }
  if (!twins.empty())
    notify(fmt::format("warning: {} are two classes; spell a class one way", twins));
  const auto list = std::ranges::find_if(names, [](const std::string& name) {
    return name.find_first_of(";|,[") != std::string::npos;
  });
  if (list != names.end())
    notify(fmt::format(
        "warning: {} is taken as one class; if it lists several, pass --label-separator",
        quote(*list)));
}

}  // namespace

LabelColumns::LabelColumns(ColumnPicker& picker, const TableOptions& options)
    : options_(options), columns_(picker.take_listed(options.label_columns, "--label-column")) {
  if (const auto usual = columns_.empty() ? picker.take(label_role("")) : std::nullopt)
    columns_ = {*usual};
  for (const Count column : columns_) names_.push_back(picker.name(column));
  if (!options.label_separator.empty() && columns_.size() != 1)
    throw InputError("--label-separator needs one label column; name it with --label-column");
}

GlobalId LabelColumns::number_of(std::string_view text, const Batch& batch, Count row) {
  const GlobalId number = texts_.insert(text == options_.unlabelled ? "" : text);
  if (number == std::ssize(first_places_) && number <= max_classes)
    first_places_.push_back(batch.place(row));
  return number;
}

void LabelColumns::read(const Batch& batch, Count row) {
  for (const Count column : columns_) {
    const std::string_view cell = batch.cell(row, column);
    const bool is_list = !options_.label_separator.empty();
    if (!is_list || cell.empty() || cell == options_.unlabelled || is_never_a_class(cell)) {
      cells_.entries.push_back(number_of(is_list ? "" : cell, batch, row));
      continue;
    }
    split_words(cell == "set()" ? "" : without_brackets(cell), words_, options_.label_separator);
    for (const std::string_view word : words_) {
      const std::string_view name = trimmed(word, " '\"");
      if (name.empty()) continue;
      const GlobalId number = number_of(name, batch, row);
      if (std::count(cells_.entries.begin() + cells_.size(), cells_.entries.end(), number) > 0) {
        throw InputError(
            "{}: {} lists {} twice; list a node's classes by name, or give each a column",
            batch.place(row), quote(cell), quote(name));
      }
      cells_.entries.push_back(number);
    }
  }
  cells_.end_row();
}

bool LabelColumns::are_numbers() const {
  bool any = false;
  for (Count text = 0; text < texts_.size(); ++text) {
    const auto value = label_value(text_at(texts_.texts(), text));
    if (!value) return false;
    any |= !std::isnan(*value);
  }
  return any;
}

std::vector<double> LabelColumns::values_of_texts() const {
  std::vector<double> values;
  for (Count text = 0; text < texts_.size(); ++text) {
    const double value = label_value(text_at(texts_.texts(), text)).value_or(NAN);
    if (value != std::trunc(value) && !std::isnan(value)) {
      throw InputError("{}: the label {} is not a whole number; give classes, and no measurements",
                       first_places_[text], quote(text_at(texts_.texts(), text)));
    }
    values.push_back(value);
  }
  return values;
}

// Gephi's Label column is what it shows beside a node.
bool LabelColumns::look_like_names(const Notify& notify) const {
  constexpr Count fewest_rows = 12;
  if (!options_.label_columns.empty() || cells_.rows() < fewest_rows ||
      10 * texts_.size() < 9 * cells_.size() || !options_.label_separator.empty()) {
    return false;
  }
  notify(fmt::format(
      "warning: column {} differs on nearly every row, so it is not taken as the classes; name "
      "them with --label-column",
      quote(names_[0])));
  return true;
}

void LabelColumns::finish_classes(Dataset& dataset, const Notify& notify) {
  std::vector<std::string> names;
  std::vector<double> values = are_numbers() ? values_of_texts() : std::vector<double>{};
  // Beside 0, -1 is the usual mark of no label. With only 1 it is the other class.
  if (!options_.unlabelled && std::ranges::count(values, 0) > 0 &&
      std::ranges::count(values, -1) > 0) {
    notify("the label -1 is taken to mean none; --unlabelled '' makes it a class");
    std::ranges::replace(values, -1, NAN);
  }
  for (Count text = 0; text < texts_.size(); ++text) {
    const std::string_view own = text_at(texts_.texts(), text);
    const bool none = values.empty() ? is_never_a_class(own) : std::isnan(values[text]);
    names.emplace_back(none             ? ""
                       : values.empty() ? own
                                        : std::to_string(std::llround(values[text])));
  }
  IdIndex classes;
  // Class numbers keep their places, unless most would be unused.
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (!values.empty() && std::ranges::min(values) == 0 &&
      std::ranges::max(values) < 2.0 * static_cast<double>(values.size())) {
    for (const std::string& name : numbered_names(std::llround(std::ranges::max(values)) + 1))
      classes.insert(name);
  }
  for (const std::string& name : names) {
    if (!name.empty()) classes.insert(name);
  }
  SortedTexts sorted = sorted_texts(classes);
  for (Count row = 0; row < cells_.rows(); ++row) {
    const std::string& name = names[cells_.entries[row]];
    if (!name.empty()) dataset.nodes.labels[row] = sorted.places[classes.find(name)];
  }
  dataset.class_names = std::move(sorted.texts);
  report_doubtful_classes(dataset.class_names, notify);
}

void LabelColumns::finish_lists(Dataset& dataset) {
  SortedTexts sorted = sorted_texts(texts_);
  const GlobalId blank = texts_.find("");
  const Count blank_place = blank == IdIndex::absent ? texts_.size() : sorted.places[blank];
  std::erase(sorted.texts, "");
  if (sorted.texts.empty()) return;
  NodeData& nodes = dataset.nodes;
  start_tasks(nodes, std::ssize(sorted.texts), "column " + quote(names_[0]));
  for (Count row = 0; row < cells_.rows(); ++row) {
    if (std::ranges::count(cells_[row], blank) > 0) continue;
    for (Count task = 0; task < nodes.tasks; ++task) nodes.set_answer(row, task, false);
    for (const GlobalId text : cells_[row])
      nodes.set_answer(row, sorted.places[text] - (sorted.places[text] > blank_place ? 1 : 0),
                       true);
  }
  dataset.class_names = std::move(sorted.texts);
}

void LabelColumns::finish_tasks(Dataset& dataset, const Notify& notify) {
  std::vector<double> meanings;
  for (Count text = 0; text < texts_.size(); ++text) {
    const std::string_view own = text_at(texts_.texts(), text);
    const auto truth = parse_truth(own);
    meanings.push_back(truth ? (*truth ? 1 : 0) : label_value(own).value_or(-1));
    if (meanings.back() != 0 && meanings.back() != 1 && !std::isnan(meanings.back())) {
      throw InputError(
          "{}: {} is not 0, 1 or empty, as each of several label columns must be; correct it",
          first_places_[text], quote(own));
    }
  }
  std::vector<double> values;
  values.reserve(cells_.entries.size());
  for (const GlobalId text : cells_.entries) values.push_back(meanings[text]);
  set_labels(
      dataset, values, std::ssize(columns_), [](Count /*row*/) { return "--label-column"; },
      notify);
  dataset.class_names = names_;
}

void LabelColumns::finish(Dataset& dataset, const Notify& notify) {
  if (columns_.empty()) return;
  if (look_like_names(notify)) return columns_.clear();
  if (texts_.size() > max_classes) {
    throw InputError(
        "{}: column {} passes the limit of {} classes; name another with --label-column",
        first_places_.back(), quote(names_[0]), max_classes);
  }
  if (columns_.size() > 1) return finish_tasks(dataset, notify);
  options_.label_separator.empty() ? finish_classes(dataset, notify) : finish_lists(dataset);
}

}  // namespace halognn
