#include "train/config_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <charconv>
#include <sstream>

#include "base/error.h"
#include "datasets/input/toml_file.h"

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

// A list of layers goes to `layers`, which is null for a table that is itself a layer.
GivenValues values_in(const TomlTable& table, const std::string& path,
                      std::vector<GivenValues>* layers) {
  GivenValues values;
  for (const TomlEntry& entry : table.entries) {
    const std::string place = fmt::format("{}, line {}", path, entry.first_line);
    std::string key = entry.key;
    if (layers != nullptr && (key == "layer" || key == "layers") && entry.is_list &&
        !entry.tables.empty()) {
      if (!layers->empty())
        throw InputError("{}: the layers are listed under two names; write [[layer]] each time",
                         place);
      for (const TomlTable& layer : entry.tables)
        layers->push_back(values_in(layer, path, nullptr));
      continue;
    }
    if (!entry.has_texts())
      throw InputError(
          "{}: give a number, a string or a list; the only [heading] is [[layer]], once for each "
          "layer",
          place);
    if (layers == nullptr) key = key == "model" ? "type" : key == "hidden" ? "width" : key;
    const GivenValue given{with_path_bytes(entry.text()),
                           {path, entry.first_line, entry.last_line},
                           entry.written_key};
    if (!values.insert({key, given}).second)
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

std::string toml_text(const toml::table& file) {
  std::ostringstream text;
  text << toml::toml_formatter(file, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

}  // namespace

ConfigFile read_config_file(const std::string& path) {
  ConfigFile file{path};
  file.run = values_in(read_toml_file(path), path, &file.layers);
  return file;
}

std::string config_text(const Settings& run, const std::vector<Settings>& layers) {
  toml::table file = table_of(run);
  toml::array tables;
  for (const Settings& layer : layers) tables.push_back(table_of(layer));
  if (!tables.empty()) file.insert("layer", std::move(tables));
  return toml_text(file);
}

std::string with_setting(const std::string& text, const std::string& key,
                         std::optional<Count> value) {
  toml::table file = toml::parse(text);
  file.erase(key);
  if (value) file.insert(key, *value);
  return toml_text(file);
}

}  // namespace halognn
