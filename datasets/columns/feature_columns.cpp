#include "datasets/columns/feature_columns.h"

#include <cmath>
#include <set>

#include "base/error.h"
#include "datasets/features.h"
#include "datasets/labels/classes.h"

namespace halognn {
namespace {

using Use = FeatureRequest::Use;

constexpr Count most_found_categories = 64;
constexpr Count most_named_categories = 1 << 16;

std::vector<Count> columns_of(const std::vector<FeatureRequest>& requests) {
  std::vector<Count> columns(requests.size());
  std::ranges::transform(requests, columns.begin(), &FeatureRequest::column);
  return columns;
}

ColumnKind kind_for(const FeatureRequest& request, const ColumnSurvey& survey, bool were_numbers) {
  if (request.use == Use::dates) return ColumnKind::dates;
  if (request.use == Use::weights) return ColumnKind::numbers;
  if (were_numbers && request.use == Use::listed && survey.kind() != ColumnKind::vectors)
    return ColumnKind::numbers;
  if (request.use == Use::categories || survey.are_names() ||
      lower_case(request.name).ends_with(":string"))
    return ColumnKind::texts;
  const bool is_due = request.use == Use::listed && survey.kind() == ColumnKind::empty;
  return is_due ? ColumnKind::numbers : survey.kind();
}

// Whether a flag or their type says that the cells are categories.
bool are_named_categories(Use use, const ColumnSurvey& survey) {
  return use == Use::categories || survey.has_categories();
}

// Another separator means another program, which may have another mark.
std::string habit_of(DecimalMark mark, char separator) {
  return fmt::format("decimal {} with {:?}", name_of(mark), separator);
}

// Of two contrary habits, the one that the earlier tables had alone.
template <class Choice, class Name>
Choice earlier_choice(const TableOptions& options, Choice first, Choice second, Name name) {
  const auto had = [&](Choice choice) {
    return std::ranges::count(options.earlier_habits, std::string(name(choice))) > 0;
  };
  if (had(first) == had(second)) return Choice::automatic;
  return had(first) ? first : second;
}

const char* remedy_for(Use use) {
  if (use == Use::weights) return "pass --drop-weights";
  return use == Use::if_fit ? "give the column to --ignore-columns or --categorical"
                            : "take the column out of the flag that names it";
}

const char* description_of(ColumnKind kind, bool has_unknown) {
  if (kind == ColumnKind::dates)
    return has_unknown ? "dates as days, some unknown" : "dates as days";
  if (kind == ColumnKind::vectors) return has_unknown ? "vectors, some unknown" : "vectors";
  return has_unknown ? "numbers, some unknown" : "numbers";
}

}  // namespace

FeatureColumns::FeatureColumns(std::vector<FeatureRequest> requests, const TableOptions& options)
    : options_(options), cells_(columns_of(requests)) {
  columns_.reserve(requests.size());
  // Names lose their case, unless only that tells them apart.
  std::map<std::string, std::set<std::string>> spellings;
  for (const FeatureRequest& request : requests)
    spellings[lower_case(request.name)].insert(request.name);
  for (FeatureRequest& request : requests) {
    const ColumnSurvey survey(request.use == Use::dates);
    std::string name = lower_case(request.name);
    if (spellings[name].size() > 1) name = request.name;
    columns_.push_back({std::move(request), std::move(name), survey});
  }
}

void FeatureColumns::read(const Batch& batch, std::span<const Count> rows) {
  if (columns_.empty()) return;
  for (const Count row : rows) {
    for (Column& column : columns_)
      column.survey.see(batch.value(row, column.request.column).without_padding(),
                        batch.separator());
  }
  cells_.append(batch, rows);
}

void FeatureColumns::choose_readers(std::vector<std::string>& habits) {
  const std::set were_numbers(options_.earlier_numbers.begin(), options_.earlier_numbers.end());
  std::set<DecimalMark> proven;
  for (Column& column : columns_) {
    column.kind =
        kind_for(column.request, column.survey, were_numbers.contains(column.feature_name));
    if (column.kind == ColumnKind::numbers && !column.survey.may_be_pairs())
      proven.insert(column.survey.proven_mark());
  }
  proven.erase(DecimalMark::automatic);
  const auto mark_habit = [&](DecimalMark mark) {
    return habit_of(mark, columns_[0].survey.separator());
  };
  for (const DecimalMark mark : proven) habits.push_back(mark_habit(mark));
  if (proven.empty())
    proven.insert(earlier_choice(options_, DecimalMark::point, DecimalMark::comma, mark_habit));
  const Habits others{proven.size() == 1 ? *proven.begin() : DecimalMark::automatic,
                      earlier_choice(options_, DateOrder::dmy, DateOrder::mdy,
                                     [](DateOrder order) { return name_of(order); })};
  // All columns together keep about as many cells as a few blocks hold.
  const Count watched_cells = std::max<Count>(8 * block_values / std::ssize(columns_), 256);
  for (Column& column : columns_) {
    const Use use = column.request.use;
    if (column.kind == ColumnKind::texts) {
      const bool is_named = are_named_categories(use, column.survey);
      column.categories = std::make_unique<Categories>(
          is_named ? most_named_categories : most_found_categories, options_.category_separator);
    } else if (column.kind != ColumnKind::empty) {
      column.reader.emplace(column.kind, column.survey, options_, others, remedy_for(use));
    }
    if (column.survey.date_order() != DateOrder::automatic)
      habits.emplace_back(name_of(column.survey.date_order()));
    if (use == Use::if_fit && column.survey.has_only_whole_numbers())
      column.ids.emplace(names_an_id(column.request.name) ? watched_cells : 0);
    column.encoding.width = column.kind == ColumnKind::vectors ? column.survey.first_length() : 1;
  }
}

void FeatureColumns::encode(EncodedColumns& encoded) {
  for (Column& column : columns_) {
    column.encoding.first = encoded.width;
    encoded.width += column.encoding.width;
  }
  std::vector<float> values;
  const StoredRow* row = nullptr;
  const Column* current = nullptr;
  const Place place = [&] { return row->place_in(current->request.name); };
  cells_.drain([&](const StoredRow& stored) {
    row = &stored;
    values.clear();
    auto cell = stored.cells.begin();
    for (Column& column : columns_) {
      current = &column;
      ColumnEncoding& encoding = column.encoding;
      if (column.reader) column.reader->read(*cell, place, values);
      if (column.categories) values.push_back(column.categories->number_of(*cell));
      if (column.ids) column.ids->see(*cell);
      values.resize(encoding.first + encoding.width, NAN);
      encoding.has_unknown |= std::any_of(values.begin() + encoding.first, values.end(),
                                          [](float value) { return std::isnan(value); });
      if (encoding.has_unknown && column.request.use == Use::weights)
        throw InputError("{}: {} is no weight; give one, or pass --drop-weights", place(),
                         quote(cell->text()));
      ++cell;
    }
    encoded.rows.append(values);
  });
}

const char* FeatureColumns::unfitness(const Column& column) {
  if (column.kind == ColumnKind::empty) return "left out, being empty";
  if (const auto& ids = column.ids) {
    if (ids->counts_rows()) return "left out, as it counts the rows";
    if (names_an_id(column.request.name) && ids->kept() > 0 &&
        nearly_all_differ(ids->distinct(), ids->kept()))
      return "left out as ids";
  }
  const Categories* categories = column.categories.get();
  if (categories == nullptr) return nullptr;
  if (categories->are_too_many() && categories->may_be_lists())
    return "left out as text of over 64 values, unless --category-separator '|' makes lists of it";
  if (categories->are_too_many())
    return "left out as text of over 64 values, unless --categorical names it";
  if (column.request.use != Use::if_fit) return nullptr;
  if (categories->numbers() == 1 && !column.encoding.has_unknown)
    return "left out, as it never varies";
  return nearly_all_differ(categories->size(), categories->filled_cells()) ? "left out as free text"
                                                                           : nullptr;
}

void FeatureColumns::add_features(Column& column, const std::string& file,
                                  TableFeatures& features) {
  const FeatureRequest& request = column.request;
  if (const char* why = unfitness(column)) {
    if (request.use == Use::if_fit) return features.uses.add(why, request.name);
    const bool named = are_named_categories(request.use, column.survey);
    throw InputError("{}: column {} is text of over {} values; {}", file, quote(request.name),
                     named ? most_named_categories : most_found_categories,
                     named ? "take it out of the flag that names it"
                           : "leave it out, or name it in --categorical for a feature each");
  }
  ColumnEncoding& encoding = column.encoding;
  const std::string& name = column.feature_name;
  if (column.categories) {
    SortedTexts sorted = column.categories->sorted();
    features.uses.add("categories", request.name, fmt::format(" ({})", sorted.texts.size()));
    encoding.category_places = column.categories->places_in(sorted);
    // A model must still find a column that has only blanks.
    if (sorted.texts.empty()) sorted.texts = {"(blank)"};
    for (const std::string& text : sorted.texts)
      features.names.add(fmt::format("{}={}", name, text));
    encoding.categories = std::ssize(sorted.texts);
  } else {
    column.reader->finish(fmt::format("{}, column {}", file, quote(request.name)));
    features.uses.add(
        description_of(column.kind, encoding.has_unknown), request.name,
        column.kind == ColumnKind::vectors ? fmt::format(" ({})", encoding.width) : "");
    features.names.add(name, encoding.width);
    if (encoding.has_unknown) features.names.add(name + "=unknown");
  }
  features.columns_by_flag[""].push_back(name);
  if (column.categories) features.columns_by_flag["--categorical"].push_back(name);
  if (column.kind == ColumnKind::dates) features.columns_by_flag["--date-columns"].push_back(name);
  if (request.use == Use::if_fit && encoding.width == 1)
    features.unasked_values.emplace(encoding.first, request.name);
  features.columns.encodings.push_back(std::move(encoding));
}

TableFeatures FeatureColumns::finish(const std::string& file) {
  TableFeatures features;
  if (columns_.empty()) return features;
  features.columns_by_flag[habits_key] = options_.earlier_habits;
  choose_readers(features.columns_by_flag[habits_key]);
  encode(features.columns);
  for (Column& column : columns_) add_features(column, file, features);
  require_feature_width(features.columns.features(), file);
  return features;
}

}  // namespace halognn
