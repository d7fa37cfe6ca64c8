#include "datasets/tables/column_roles.h"

#include <fnmatch.h>

#include <numeric>

#include "base/error.h"
#include "base/numbers.h"
#include "base/text.h"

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

ColumnNames names_after(const std::string& type) {
  if (type.empty()) return {};
  return {plain_column_name(type), plain_column_name(type) + "id"};
}

}  // namespace

std::string plain_column_name(std::string_view name) {
  static const ColumnNames roles{"id", "startid", "endid", "label", "type", "ignore"};
  static const ColumnNames types{"int",    "long",    "float", "double", "short", "byte",
                                 "string", "boolean", "bool",  "char",   "date",  "datetime"};
  std::string plain = std::string(trimmed(folded(name), "#% "));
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

ColumnRole id_role(std::string chosen, const std::string& type) {
  return {"id",
          "--id-column",
          {{":id", "~id"}, {"id", "nodeid", "node", "vertex", "vertexid"}, names_after(type)},
          std::move(chosen)};
}

ColumnRole source_role(std::string chosen, const std::string& type) {
  return {"source",
          "--source-column",
          {{":startid", "~from"},
           with_id_endings({"source", "src", "from"}),
           {"start", "startid", "node1", "id1", "u", "head"},
           names_after(type)},
          std::move(chosen)};
}

ColumnRole target_role(std::string chosen, const std::string& type) {
  return {"target",
          "--target-column",
          {{":endid", "~to"},
           with_id_endings({"target", "dst", "dest", "destination", "to", "tgt"}),
           {"end", "endid", "node2", "id2", "v", "tail"},
           names_after(type)},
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

ColumnPicker::ColumnPicker(ColumnNames columns, std::string file, bool numbered)
    : columns_(std::move(columns)),
      file_(std::move(file)),
      taken_(columns_.size()),
      numbered_(numbered) {
  for (Count column = 0; column < std::ssize(columns_); ++column) {
    const std::string& name = columns_[column];
    by_name_[name].push_back(column);
    by_plain_name_[plain_column_name(name)].push_back(column);
    if (const std::size_t colon = name.find(':', 1); colon != std::string::npos)
      by_untyped_name_[plain_column_name(name.substr(0, colon))].push_back(column);
  }
}

std::vector<Count> ColumnPicker::named(const std::string& name) const {
  if (numbered_ && is_column_number(name) && parse_count(name) <= std::ssize(columns_))
    return {parse_count(name).value_or(1) - 1};
  if (const auto exact = by_name_.find(name); exact != by_name_.end()) return exact->second;
  for (const Index* index : {&by_plain_name_, &by_untyped_name_}) {
    if (const auto found = index->find(plain_column_name(name)); found != index->end())
      return found->second;
  }
  return {};
}

std::vector<Count> ColumnPicker::fitting(const std::string& pattern) const {
  std::vector<Count> found = named(pattern);
  if (!found.empty() || !contains_any(pattern, "*?[")) return found;
  for (Count column = 0; column < std::ssize(columns_); ++column) {
    if (fnmatch(pattern.c_str(), columns_[column].c_str(), FNM_CASEFOLD) == 0)
      found.push_back(column);
  }
  return found;
}

std::set<Count> ColumnPicker::matching(const ColumnNames& patterns) const {
  std::set<Count> all;
  for (const std::string& pattern : patterns)
    std::ranges::copy(fitting(pattern), std::inserter(all, all.end()));
  return all;
}

std::vector<Count> ColumnPicker::candidates(const ColumnRole& role) const {
  if (!role.chosen.empty()) return named(role.chosen);
  std::vector<Count> found;
  for (auto names = role.usual.begin(); names != role.usual.end() && found.empty(); ++names) {
    for (const std::string& name : *names) {
      const auto columns = by_plain_name_.find(name);
      if (columns == by_plain_name_.end()) continue;
      std::ranges::copy_if(columns->second, std::back_inserter(found), [&](Count column) {
        return taken_[column] == nullptr && !reserved_.contains(column);
      });
    }
  }
  std::ranges::sort(found);
  return found;
}

void ColumnPicker::reserve(const ColumnNames& chosen) {
  for (const std::string& name : chosen) {
    if (!name.empty()) std::ranges::copy(named(name), std::inserter(reserved_, reserved_.end()));
  }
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
  const std::vector<Count> found = candidates(role);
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
    const std::vector<Count> found = fitting(wanted);
    if (found.empty()) reject_absent("column " + quote(wanted), flag);
    for (const Count column : found) claim(column, flag);
    listed.insert(listed.end(), found.begin(), found.end());
  }
  return listed;
}

Count ColumnPicker::share(const std::string& name, const char* flag) {
  const std::vector<Count> found = named(name);
  if (found.size() != 1 || ignored_.contains(found[0]))
    return require({name.c_str(), flag, {}, name});
  const char* other = taken_[found[0]];
  if (other == nullptr || std::string_view(other).ends_with("label-column")) claim(found[0], flag);
  return found[0];
}

Count ColumnPicker::take_at(Count column, const char* flag) {
  claim(column, flag);
  return column;
}

void ColumnPicker::ignore(const ColumnNames& names) {
  ignored_ = matching(names);
  for (const Count column : ignored_) taken_[column] = "--ignore-columns";
}

ColumnUses ColumnPicker::ignored() const {
  ColumnUses uses;
  for (const Count column : ignored_) uses.add("ignored", name(column));
  return uses;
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
