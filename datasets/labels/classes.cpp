#include "datasets/labels/classes.h"

#include <cmath>
#include <map>

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/input/line_reader.h"
#include "datasets/input/marks.h"
#include "datasets/labels/label_marks.h"

namespace halognn {
namespace {

using Classes = std::vector<LabelValue>;

void refuse_case_twins(const Classes& classes, const std::string& origin) {
  std::map<std::string, const LabelValue*> first_spellings;
  for (const LabelValue& value : classes) {
    const auto [first, fresh] = first_spellings.emplace(spelling_key(value.name), &value);
    if (fresh) continue;
    throw InputError(
        "{}: {} spells a class both {} and {}; spell it one way, or pass --labels-as-given if "
        "they are two",
        value.place, origin, quote(value.name), quote(first->second->name));
  }
}

// A class is a list if its parts are classes. Bars, semicolons and brackets are in few names, so
// there it is enough that other classes share a part.
void refuse_lists(const Classes& classes, const std::string& origin) {
  Fields parts;
  for (const std::string_view separator : {"|", ";", ",", "/", "+", "&", " "}) {
    const auto split = [&](const LabelValue& value) {
      split_words(without_list_brackets(value.name), parts, separator);
      for (std::string_view& part : parts) part = trimmed(part, " '\"");
    };
    std::map<std::string_view, Count> uses;
    std::map<std::string_view, Count> uses_alone;
    for (const LabelValue& value : classes) {
      split(value);
      for (const std::string_view part : parts) ++uses[part];
      if (parts.size() == 1) ++uses_alone[parts[0]];
    }
    for (const LabelValue& value : classes) {
      split(value);
      const bool marked = contains_any(separator, "|;") || value.name.starts_with('[');
      const auto recurs = [&](std::string_view part) {
        return marked ? uses[part] > 1 : uses_alone.contains(part);
      };
      const auto stands_alone = [&](std::string_view part) { return uses_alone.contains(part); };
      const bool is_printed_list = value.name.starts_with("['") || value.name.starts_with("[\"") ||
                                   value.name.starts_with('{');
      const bool is_list = std::ranges::all_of(parts, recurs) ||
                           (marked && std::ranges::any_of(parts, stands_alone)) ||
                           (is_printed_list && separator == ",");
      if (parts.size() < 2 || !is_list) continue;
      throw InputError(
          "{}: {} in {} lists other classes; in a table, pass --label-separator '{}' for several "
          "labels a node, or pass --labels-as-given if it is one class",
          value.place, quote(value.name), origin, separator);
    }
  }
}

// Counts and amounts take many values, and many of those on few rows. Ages, years and ratings
// fill a range that does not start where the numbers of classes do.
void refuse_amounts(const Classes& classes, const std::string& origin) {
  constexpr Count few_classes = 20;
  constexpr Count few_rows = 5;
  constexpr const char* choices =
      "pass --task regression to predict the number, or --task classes if each is a class";
  Count rows = 0;
  Count rare = 0;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const LabelValue& value : classes) {
    const double number = label_amount(value.name).value_or(0);
    if (number != std::trunc(number)) {
      throw InputError("{}: the label {} in {} is not a whole number, as most others are; {}",
                       value.place, quote(value.name), origin, choices);
    }
    rows += value.nodes;
    rare += value.nodes <= 2 ? 1 : 0;
    lowest = std::min(lowest, number);
    highest = std::max(highest, number);
  }
  const Count count = std::ssize(classes);
  const double span = 1.2 * static_cast<double>(count);
  const bool is_beyond_codes = std::max(highest, -lowest) > span;
  const bool has_thin_tail = 5 * rare >= count && is_beyond_codes;
  const bool is_range = highest - lowest < span && is_beyond_codes;
  const bool is_scale = lowest < -1 && 2 * count > few_classes;
  if (!is_scale &&
      (count <= few_classes || (rows >= few_rows * count && !has_thin_tail && !is_range)))
    return;
  throw InputError(
      "{}: {} has {} different numbers on {} rows, such as {}, which may be amounts or classes; {}",
      classes[0].place, origin, count, rows, classes[0].name, choices);
}

bool is_marked_by(std::string_view label, const std::string& mark) {
  const auto number = parse_number(mark);
  const bool is_beyond_digits =
      number && std::abs(*number) >= 0x1p53 && number == parse_number(label);
  return (label_number(mark) && label_number(mark) == label_number(label)) || is_beyond_digits ||
         folded(mark) == folded(label);
}

// Decides which values mean no label, and refuses one that is in doubt. Once --unlabelled names a
// value that occurs, the other doubtful ones are classes. A misspelt mark therefore settles
// nothing.
void settle_marks(std::vector<LabelValue>& values, const LabelOptions& options, LabelSource source,
                  const std::string& origin) {
  const bool is_flag_met = std::ranges::any_of(options.unlabelled, [&](const std::string& mark) {
    return std::ranges::any_of(
        values, [&](const LabelValue& value) { return is_marked_by(value.name, mark); });
  });
  judge_words(values);
  const auto names_no_mark = [](const std::string& mark) { return is_one_of(mark, {"", "none"}); };
  const bool has_no_marks = std::ranges::any_of(options.unlabelled, names_no_mark);
  if (!has_no_marks) judge_numbers(values, source == LabelSource::array);
  for (LabelValue& value : values) {
    if (value.meaning != LabelValue::Meaning::doubtful) continue;
    value.meaning = LabelValue::Meaning::a_class;
    if (has_no_marks || is_flag_met || options.as_given) continue;
    throw InputError(
        "{0}: {1} in {2} may be a class or may mean no label; pass --unlabelled={1} if it means "
        "none, or --unlabelled '' if it is a class",
        value.place, quote(value.name), origin);
  }
}

void report_marks(const std::vector<LabelValue>& values, const std::string& origin,
                  const Notify& notify) {
  for (const LabelValue& value : values) {
    if (value.meaning == LabelValue::Meaning::none && !value.name.empty() && value.nodes > 0)
      notify(fmt::format("{}: {} means no label, on {} node(s)", origin, quote(value.name),
                         value.nodes));
  }
}

}  // namespace

std::string spelling_key(std::string_view text) {
  const std::string key = folded(text);
  const std::size_t last = key.find_last_not_of(" .");
  return last == std::string::npos ? key : std::string(trimmed(key.substr(0, last + 1)));
}

std::string_view without_list_brackets(std::string_view list) {
  for (const std::string_view pair : {"[]", "()", "{}"}) {
    if (list.starts_with(pair[0]) && list.ends_with(pair[1]))
      return list.substr(1, list.size() - 2);
  }
  return list;
}

std::int32_t ClassReader::number_of(std::string_view label, const Place& place) {
  const GlobalId number = labels_.insert(trimmed(label));
  if (number == std::ssize(first_places_) && number <= max_classes)
    first_places_.push_back(place());
  return narrow<std::int32_t>(number);
}

const std::string& ClassReader::first_place(Count number) const {
  return first_places_[std::min(number, max_classes)];
}

bool ClassReader::is_none(std::string_view label) const {
  const auto is_named = [&](const std::string& mark) { return is_marked_by(label, mark); };
  return is_surely_missing(label) || is_error_cell(label) ||
         std::ranges::any_of(options_.unlabelled, is_named);
}

std::vector<std::string> ClassReader::set_classes(std::span<std::int32_t> numbers,
                                                  const Notify& notify) const {
  if (labels_.size() > max_classes + 1) {
    throw InputError("{}: {} passes the limit of {} classes; give other labels, or merge some",
                     first_places_.back(), origin_, max_classes);
  }
  std::vector<LabelValue> values;
  for (Count number = 0; number < labels_.size(); ++number) {
    LabelValue& value = values.emplace_back(
        LabelValue{composed(text_at(labels_.texts(), number)), first_place(number)});
    if (is_none(value.name)) value.meaning = LabelValue::Meaning::none;
  }
  for (const std::int32_t number : numbers) {
    if (number != unlabelled) ++values[number].nodes;
  }
  settle_marks(values, options_, source_, origin_);
  report_marks(values, origin_, notify);

  const bool numeric = are_numbers(values);
  IdIndex names;
  Classes classes;
  std::vector<GlobalId> class_of(values.size(), unlabelled);
  for (std::size_t at = 0; at < values.size(); ++at) {
    LabelValue& value = values[at];
    if (value.meaning == LabelValue::Meaning::none) continue;
    if (const auto number = label_number(value.name); numeric && number)
      value.name = fmt::to_string(*number + 0.0);
    class_of[at] = names.insert(value.name);
    if (class_of[at] == std::ssize(classes)) classes.push_back({value.name, value.place});
    classes[class_of[at]].nodes += value.nodes;
  }
  if (!options_.as_given) {
    refuse_case_twins(classes, origin_);
    const bool are_amounts = numeric || std::ranges::all_of(classes, [](const LabelValue& value) {
                               return label_amount(value.name).has_value();
                             });
    if (source_ != LabelSource::lists && !are_amounts) refuse_lists(classes, origin_);
    if (source_ != LabelSource::lists && source_ != LabelSource::categories && are_amounts &&
        !options_.task)
      refuse_amounts(classes, origin_);
  }
  SortedTexts sorted = sorted_texts(names);
  for (std::int32_t& number : numbers) {
    const bool none = number == unlabelled || class_of[number] == unlabelled;
    number = none ? unlabelled : sorted.places[class_of[number]];
  }
  return std::move(sorted.texts);
}

}  // namespace halognn
