#include "datasets/input/toml_file.h"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <set>

#include "base/byte_size.h"
#include "base/error.h"
#include "base/numbers.h"
#include "datasets/input/line_reader.h"

namespace halognn {
namespace {

// toml++ recurses once for each dot in a key, so their number is limited. No setting has one.
Count dots_in_keys(std::string_view line) {
  // A key stands before an equals sign, or in a heading.
  if (!trimmed(line).starts_with('[')) line = line.substr(0, line.rfind('=') + 1);
  Fields words;
  split_words(line, words, " \t,[]\"");
  std::erase_if(words, [](std::string_view word) {
    return !word.starts_with('.') && !word.ends_with('.') && parse_number(word);
  });
  Count dots = 0;
  for (const std::string_view word : words) dots += std::ranges::count(word, '.');
  return dots;
}

toml::table read_toml(const std::string& path) {
  constexpr std::size_t most_bytes = 4 << 20;
  constexpr Count most_dots = 2000;
  LineReader lines({path});
  std::string text;
  Count dots = 0;
  while (const auto line = lines.next()) {
    const bool is_long = text.size() + line->size() > most_bytes;
    if (!is_long) dots += dots_in_keys(*line);
    if (is_long || dots > most_dots) {
      throw InputError(
          "{}: a configuration may have {} and {} dots in its keys; check that this is one",
          lines.place(), format_bytes(Count{most_bytes}), most_dots);
    }
    text.append(*line) += '\n';
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(
        "{}, line {}: {}; write key = value, with text in quotes and numbers such as 0.01", path,
        error.source().begin.line, error.description());
  }
}

// Says whether the value is made of nothing else.
bool add_texts(const toml::node& value, std::vector<std::string>& texts) {
  if (const auto* items = value.as_array())
    return std::all_of(items->begin(), items->end(),
                       [&](const toml::node& item) { return add_texts(item, texts); });
  if (const auto* text = value.as_string()) texts.push_back(text->get());
  if (const auto* whole = value.as_integer()) texts.push_back(fmt::to_string(whole->get()));
  if (const auto* number = value.as_floating_point())
    texts.push_back(fmt::to_string(number->get()));
  if (const auto* truth = value.as_boolean()) texts.push_back(fmt::to_string(truth->get()));
  return value.is_string() || value.is_number() || value.is_boolean();
}

TomlTable entries_of(const toml::table& table, const std::string& path) {
  TomlTable all{table.source().begin.line};
  std::set<std::string> keys;
  for (const auto& [written, value] : table) {
    TomlEntry entry{lower_case(written.str()), std::string(written.str()),
                    written.source().begin.line, value.source().end.line, value.is_array()};
    std::ranges::replace(entry.key, '_', '-');
    if (!keys.insert(entry.key).second)
      throw InputError("{}, line {}: {} is set twice; keep one", path, entry.first_line, entry.key);
    if (const auto* own = value.as_table()) {
      entry.tables.push_back(entries_of(*own, path));
    } else if (value.is_array_of_tables()) {
      for (const toml::node& item : *value.as_array())
        entry.tables.push_back(entries_of(*item.as_table(), path));
    } else if (!add_texts(value, entry.texts)) {
      entry.texts.clear();
      entry.is_list = false;
    }
    all.entries.push_back(std::move(entry));
  }
  return all;
}

}  // namespace

std::string TomlEntry::text() const { return fmt::to_string(fmt::join(texts, ",")); }

TomlTable read_toml_file(const std::string& path) { return entries_of(read_toml(path), path); }

}  // namespace halognn
