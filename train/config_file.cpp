#include "train/config_file.h"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <charconv>

#include "base/byte_size.h"
#include "base/numbers.h"
#include "datasets/input/line_reader.h"

namespace halognn {
namespace {

// TOML holds only UTF-8, so any other path is written as an address, with %XX for such bytes.
constexpr std::string_view path_scheme = "file://";

std::string path_as_text(const std::string& path) {
  if (is_utf8(path)) return path;
  std::string address(path_scheme);
  for (const unsigned char byte : path)
    address += byte < 0x80 && byte != '%' ? std::string(1, static_cast<char>(byte))
                                          : fmt::format("%{:02X}", byte);
  return address;
}

std::string with_path_bytes(const std::string& text) {
  if (!text.starts_with(path_scheme)) return text;
  std::string path;
  for (std::size_t at = path_scheme.size(); at < text.size(); ++at) {
    unsigned char byte = text[at];
    if (byte == '%' && at + 2 < text.size()) {
      std::from_chars(&text[at + 1], &text[at + 3], byte, 16);
      at += 2;
    }
    path += static_cast<char>(byte);
  }
  return path;
}

std::string written_text(const toml::node& value, const std::string& place) {
  if (const auto* text = value.as_string()) return with_path_bytes(text->get());
  if (const auto* whole = value.as_integer()) return fmt::to_string(whole->get());
  if (const auto* number = value.as_floating_point()) return fmt::to_string(number->get());
  if (const auto* truth = value.as_boolean()) return fmt::to_string(truth->get());
  if (!value.is_array())
    throw InputError(
        "{}: give a number, a string or a list; the only [heading] is [[layer]], once for each "
        "layer",
        place);
  std::vector<std::string> items;
  for (const toml::node& item : *value.as_array()) items.push_back(written_text(item, place));
  return fmt::to_string(fmt::join(items, ","));
}

// toml++ recurses once for each dot in a key, so their number is limited. No setting has one.
Count dots_outside_numbers(std::string_view line) {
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
    if (!is_long) dots += dots_outside_numbers(*line);
    if (is_long || dots > most_dots) {
      throw InputError(
          "{}: a configuration may have {} and {} dots outside numbers; check that this is one",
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

// A list of layers goes to `layers`, which is null for a table that is itself a layer.
GivenValues values_in(const toml::table& table, const std::string& path,
                      std::vector<GivenValues>* layers) {
  GivenValues values;
  for (const auto& [written, value] : table) {
    const FormulaOrigin origin{path, written.source().begin.line, value.source().end.line};
    const std::string place = fmt::format("{}, line {}", path, origin.first_line);
    std::string key = lower_case(written.str());
    std::ranges::replace(key, '_', '-');
    if (layers != nullptr && (key == "layer" || key == "layers") && value.is_array_of_tables()) {
      if (!layers->empty())
        throw InputError("{}: the layers are listed under two names; write [[layer]] each time",
                         place);
      for (const toml::node& layer : *value.as_array())
        layers->push_back(values_in(*layer.as_table(), path, nullptr));
      continue;
    }
    if (layers == nullptr) key = key == "model" ? "type" : key == "hidden" ? "width" : key;
    if (!values.insert({key, {written_text(value, place), origin, std::string(written.str())}})
             .second)
      throw InputError("{}: {} is set twice; keep one", place, key);
  }
  return values;
}

toml::table table_of(const Settings& settings) {
  toml::table table;
  for (const Setting& setting : settings) {
    const auto insert = [&]<class Held>(const Held& held) {
      if constexpr (std::is_same_v<Held, std::string>) {
        table.insert(setting.key, path_as_text(held));
      } else if constexpr (std::is_same_v<Held, std::vector<double>>) {
        toml::array list;
        list.insert(list.end(), held.begin(), held.end());
        if (!held.empty()) table.insert(setting.key, std::move(list));
      } else if constexpr (!std::is_same_v<Held, std::monostate>) {
        table.insert(setting.key, held);
      }
    };
    std::visit(insert, setting.field.value());
  }
  return table;
}

}  // namespace

ConfigFile read_config_file(const std::string& path) {
  ConfigFile file{path};
  file.run = values_in(read_toml(path), path, &file.layers);
  return file;
}

std::string config_text(const Settings& run, const std::vector<Settings>& layers) {
  toml::table file = table_of(run);
  toml::array tables;
  for (const Settings& layer : layers) tables.push_back(table_of(layer));
  if (!tables.empty()) file.insert("layer", std::move(tables));
  std::ostringstream text;
  text << toml::toml_formatter(file, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

}  // namespace halognn
