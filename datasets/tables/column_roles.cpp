#include "datasets/tables/column_roles.h"

#include <fnmatch.h>

#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "datasets/input/numbers.h"

namespace halognn {
namespace {

bool is_among(const ColumnNames& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// "source" gives "sourceid", "sourcenode" and "sourcenodeid" too.
ColumnNames with_id_endings(const ColumnNames& stems) {
  ColumnNames names;
  for (const std::string& stem : stems) {
    for (const char* ending : {"", "id", "node", "nodeid"}) names.push_back(stem + ending);
  }
  return names;
}

template <class Test>
std::vector<Count> columns_where(const ColumnNames& columns, Test test) {
  std::vector<Count> found;
  for (Count column = 0; column < std::ssize(columns); ++column) {
    if (test(columns[column])) found.push_back(column);
  }
  return found;
}

std::vector<Count> columns_named(const ColumnNames& columns, const std::string& name) {
  std::vector<Count> exact = columns_where(columns, [&](const auto& own) { return own == name; });
  if (!exact.empty()) return exact;
  const std::string plain = plain_column_name(name);
  return columns_where(columns, [&](const std::string& own) {
    return plain_column_name(own) == plain || lower_case(own).starts_with(lower_case(name) + ':');
  });
}

}  // namespace

std::vector<Count> columns_matching(const ColumnNames& columns, const std::string& pattern) {
  if (std::vector<Count> named = columns_named(columns, pattern); !named.empty()) return named;
  return columns_where(columns, [&](const std::string& own) {
    return fnmatch(pattern.c_str(), own.c_str(), FNM_CASEFOLD) == 0;
  });
}

std::string plain_column_name(std::string_view name) {
  static const ColumnNames roles{"id", "startid", "endid", "label", "type", "ignore"};
  static const ColumnNames types{"int",    "long",    "float", "double", "short", "byte",
                                 "string", "boolean", "bool",  "char",   "date",  "datetime"};
  std::string plain = lower_case(trimmed(name, "#% "));
  std::erase_if(plain, [](char byte) { return byte == ' ' || byte == '_' || byte == '-'; });
  if (plain.empty()) return plain_column_name(row_index_name);
  const std::size_t colon = plain.find(':');
  if (colon == std::string::npos) return plain;
  const std::string ending = plain.substr(colon + 1, plain.find_first_of("([{", colon) - colon - 1);
  if (is_among(roles, ending)) return ':' + ending;
  return is_among(types, ending) ? plain.substr(0, colon) : plain;
}

bool is_row_index(std::string_view name) {
  return plain_column_name(name) == plain_column_name(row_index_name);
}

bool is_column_number(std::string_view flag) { return parse_count(flag).value_or(0) > 0; }

bool ColumnRole::is_usual(std::string_view name) const {
  const std::string plain = plain_column_name(name);
  return std::ranges::any_of(usual,
                             [&](const ColumnNames& names) { return is_among(names, plain); });
}

std::vector<Count> ColumnRole::candidates(const ColumnNames& columns) const {
  if (!chosen.empty()) return columns_named(columns, chosen);
  for (const ColumnNames& names : usual) {
    auto found = columns_where(
        columns, [&](const auto& own) { return is_among(names, plain_column_name(own)); });
    if (!found.empty()) return found;
  }
  return {};
}

ColumnRole id_role(std::string chosen) {
  return {"id",
          "--id-column",
          {{":id", "~id"}, {"id", "nodeid", "node", "vertex", "vertexid"}},
          std::move(chosen)};
}

ColumnRole source_role(std::string chosen) {
  return {"source",
          "--source-column",
          {{":startid", "~from"},
           with_id_endings({"source", "src", "from"}),
           {"start", "startid", "node1", "id1", "u", "head"}},
          std::move(chosen)};
}

ColumnRole target_role(std::string chosen) {
  return {"target",
          "--target-column",
          {{":endid", "~to"},
           with_id_endings({"target", "dst", "dest", "destination", "to", "tgt"}),
           {"end", "endid", "node2", "id2", "v", "tail"}},
          std::move(chosen)};
}

ColumnRole weight_role(std::string chosen) {
  return {"weight", "--weight-column", {{"weight", "edgeweight"}}, std::move(chosen)};
}

ColumnRole type_role(std::string chosen) {
  return {"type",
          "--type-column",
          {{":type", "~label"},
           {"edgetype", "etype", "relation", "rel", "predicate", "kind"},
           {"type"}},
          std::move(chosen)};
}

ColumnRole label_role(std::string chosen) {
  return {"label",
          "--label-column",
          {{"label", "labels", "class", "target"}, {":label", "~label"}},
          std::move(chosen)};
}

ColumnRole split_role(std::string chosen) {
  return {"split", "--split-column", {{"split"}}, std::move(chosen)};
}

std::vector<ColumnRole> mask_roles() {
  return {{"training mask", "--ignore-columns", {{"trainmask", "istrain"}}},
          {"validation mask",
           "--ignore-columns",
           {{"valmask", "validmask", "validationmask", "isval", "isvalid"}}},
          {"test mask", "--ignore-columns", {{"testmask", "istest"}}}};
}

void ColumnPicker::reject_absent(std::string_view what, const char* flag) const {
  std::vector<Count> all(columns_.size());
  std::iota(all.begin(), all.end(), 0);
  throw InputError(
      "{} has no {} among {}; name one with {}, or pass --no-header if these are not names", file_,
      what, quoted_names(all), flag);
}

void ColumnPicker::claim(Count column, const char* flag) {
  if (const char* earlier = std::exchange(taken_[column], flag)) {
    throw InputError("{}: column {} serves both {} and {}; give it one use", file_,
                     quote(name(column)), earlier, flag);
  }
}

std::optional<Count> ColumnPicker::take(const ColumnRole& role) {
  const std::string no_name(1, '\0');  // No text file holds it.
  ColumnNames open = columns_;
  if (role.chosen.empty()) {
    for (std::size_t column = 0; column < open.size(); ++column) {
      if (taken_[column] != nullptr) open[column] = no_name;
    }
    for (const std::string& chosen : reserved_) {
      for (const Count column : columns_named(columns_, chosen)) open[column] = no_name;
    }
  }
  const std::vector<Count> found = role.candidates(open);
  if (found.empty() && !role.chosen.empty())
    reject_absent("column " + quote(role.chosen), role.flag);
  if (found.empty()) return std::nullopt;
  if (found.size() > 1) {
    throw InputError("{}: each of {} could be the {} column; settle it with {}", file_,
                     quoted_names(found), role.what, role.flag);
  }
  claim(found[0], role.flag);
  return found[0];
}

Count ColumnPicker::require(const ColumnRole& role) {
  if (const auto column = take(role)) return *column;
  reject_absent(fmt::format("{} column", role.what), role.flag);
}

std::vector<Count> ColumnPicker::take_listed(const ColumnNames& names, const char* flag) {
  std::vector<Count> listed;
  for (const std::string& wanted : names) {
    const std::vector<Count> found = columns_matching(columns_, wanted);
    if (found.empty()) reject_absent("column " + quote(wanted), flag);
    for (const Count column : found) claim(column, flag);
    listed.insert(listed.end(), found.begin(), found.end());
  }
  return listed;
}

Count ColumnPicker::take_first(const char* flag) {
  claim(0, flag);
  return 0;
}

void ColumnPicker::ignore(const ColumnNames& names) {
  for (const std::string& name : names) {
    for (const Count column : columns_matching(columns_, name)) taken_[column] = "--ignore-columns";
  }
}

std::string ColumnPicker::describe(
    const std::vector<std::pair<const char*, std::vector<Count>>>& uses) const {
  std::string text;
  for (const auto& [use, columns] : uses) {
    if (!columns.empty())
      text += fmt::format("{} {} {}", text.empty() ? ":" : ";", use, quoted_names(columns));
  }
  return file_ + text;
}

std::vector<Count> ColumnPicker::untaken() const {
  std::vector<Count> columns;
  for (Count column = 0; column < std::ssize(taken_); ++column) {
    if (taken_[column] == nullptr) columns.push_back(column);
  }
  return columns;
}

std::string ColumnPicker::quoted_names(std::span<const Count> columns) const {
  constexpr std::size_t most_listed = 16;
  std::string text;
  for (const Count column : columns.first(std::min(columns.size(), most_listed)))
    text += (text.empty() ? "" : ", ") + quote(name(column));
  return columns.size() > most_listed
             ? fmt::format("{} and {} more", text, columns.size() - most_listed)
             : text;
}

}  // namespace halognn
