#include "cli/config_file.h"

#include <toml++/toml.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/byte_size.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/text.h"
#include "datasets/input/line_reader.h"
#include "model/layer_spec.h"

namespace halognn {
namespace {

std::string key_of(const CLI::Option& option) { return option.get_single_name(); }

std::vector<CLI::Option*> options_of(CLI::App& parser) {
  return parser.get_options(
      [](CLI::Option* option) { return key_of(*option) != "help" && key_of(*option) != "config"; });
}

std::string value_of(const CLI::Option& option) {
  return option.count() > 0 ? option.results().back() : option.get_default_str();
}

std::string nearest_key(CLI::App& parser, std::string_view key) {
  static const std::map<std::string, std::string, std::less<>> synonyms{
      {"learning-rate", "lr"},   {"hidden-channels", "hidden"},
      {"num-layers", "layers"},  {"dataset", "data"},
      {"type", "model"},         {"width", "hidden"},
      {"out-channels", "width"}, {"act", "activation"},
      {"aggr", "aggregator"},    {"num-bases", "bases"}};
  const auto synonym = synonyms.find(key);
  if (synonym != synonyms.end() && parser.get_option_no_throw("--" + synonym->second) != nullptr)
    return synonym->second;
  std::vector<std::string> keys;
  for (const CLI::Option* option : options_of(parser)) keys.push_back(key_of(*option));
  return nearest(key, keys);
}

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

std::string text_of(const toml::node& value, const std::string& place) {
  if (const auto* text = value.as_string()) return with_path_bytes(text->get());
  if (const auto* whole = value.as_integer()) return fmt::to_string(whole->get());
  if (const auto* number = value.as_floating_point()) return fmt::to_string(number->get());
  if (const auto* truth = value.as_boolean()) return fmt::to_string(truth->get());
  if (!value.is_array())
    throw InputError(
        "{}: give a number, a string or a list; the only [heading] is [[layer]], once for each "
        "layer",
        place);
  std::string joined;
  for (const toml::node& item : *value.as_array())
    joined += (joined.empty() ? "" : ",") + text_of(item, place);
  return joined;
}

// toml++ makes a level of recursion of each dot in a key, and no setting has one.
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

// Lists of layers go to `layers`, which is null within one.
Settings settings_in(const toml::table& table, const std::string& path,
                     std::vector<Settings>* layers) {
  Settings settings;
  for (const auto& [written, value] : table) {
    const std::string place = fmt::format("{}, line {}", path, written.source().begin.line);
    std::string key = lower_case(written.str());
    std::ranges::replace(key, '_', '-');
    if (layers != nullptr && (key == "layer" || key == "layers") && value.is_array_of_tables()) {
      if (!layers->empty())
        throw InputError("{}: the layers are listed under two names; write [[layer]] each time",
                         place);
      for (const toml::node& layer : *value.as_array())
        layers->push_back(settings_in(*layer.as_table(), path, nullptr));
      continue;
    }
    if (layers == nullptr) key = key == "model" ? "type" : key == "hidden" ? "width" : key;
    if (!settings.emplace(key, Setting{text_of(value, place), place, std::string(written.str())})
             .second)
      throw InputError("{}: {} is set twice; keep one", place, key);
  }
  return settings;
}

void apply_config(ConfigFile& file, CLI::App& parser) {
  Settings settings = settings_in(read_toml(file.path), file.path, &file.layers);
  for (const CLI::Option* option : options_of(parser)) {
    if (option->count() > 0) file.flags_given.insert("--" + key_of(*option));
    const CLI::Option* decider = overruled_by(parser, key_of(*option));
    if (option->count() > 0 || (decider != nullptr && decider->count() > 0))
      settings.erase(key_of(*option));
  }
  // Below a heading, TOML gives every line to that table.
  for (const Settings& layer : file.layers) {
    for (const auto& [key, setting] : layer) {
      if (parser.get_option_no_throw("--" + key) == nullptr || settings_of({}).contains(key))
        continue;
      throw InputError("{}: {} is for the whole run; move it above the first [[layer]]",
                       setting.place, key);
    }
  }
  apply_settings(settings, parser);
}

// A seed may have more digits than a double.
void insert_setting(toml::table& table, const std::string& key, const std::string& value) {
  if (const auto whole = parse_count(value)) {
    table.insert(key, *whole);
  } else if (const auto number = parse_number(value)) {
    table.insert(key, *number);
  } else if (value == "true" || value == "false") {
    table.insert(key, value == "true");
  } else {
    table.insert(key, value);
  }
}

}  // namespace

const CLI::Option* overruled_by(const CLI::App& parser, const std::string& key) {
  static const std::map<std::string, std::pair<const char*, const char*>> conditions{
      {"delay", {"--exchange", "delayed"}},
      {"delay-output", {"--exchange", "delayed"}},
      {"kernel", {"--device", "cpu"}},
      {"precision", {"--device", "cpu"}},
      {"gpu-math", {"--device", "cuda"}}};
  const auto condition = conditions.find(key);
  if (condition == conditions.end()) return nullptr;
  const CLI::Option* decider = parser.get_option(condition->second.first);
  return lower_case(value_of(*decider)) == condition->second.second ? nullptr : decider;
}

void apply_settings(const Settings& settings, CLI::App& parser) {
  for (const auto& [key, setting] : settings) {
    if (const std::string nearest = nearest_key(parser, key); nearest != key)
      throw InputError("{}: there is no setting {}; did you mean {}?", setting.place,
                       quote(setting.written_key), nearest);
  }
  // In their own order, since one option's check may read an earlier one's value.
  for (CLI::Option* option : options_of(parser)) {
    const auto setting = settings.find(key_of(*option));
    if (setting != settings.end()) option->add_result(setting->second.value);
    try {
      if (option->count() > 0) option->run_callback();
    } catch (const CLI::ParseError& error) {
      if (setting == settings.end()) throw;
      throw InputError("{}: {}", setting->second.place, error.what());
    }
  }
}

void add_config_flag(CLI::App& parser, ConfigFile& file) {
  const auto read = [&](const std::string& path) {
    file.path = path;
    apply_config(file, parser);
  };
  parser.add_option_function<std::string>(
      "--config", read,
      "A TOML file of these settings, and of layers one by one; flags override it");
}

std::string flags_as_toml(const CLI::App& parser, const std::set<std::string>& left_out,
                          const std::vector<nlohmann::ordered_json>& layers) {
  toml::table file;
  for (const CLI::Option* option : parser.get_options()) {
    const std::string key = key_of(*option);
    const std::string value = value_of(*option);
    const bool says_where = key == "config" || key == "output" || key == "force" ||
                            key == "resume" || key == "dry-run" || key == "json" ||
                            (key == "other-edges" && option->count() == 0);
    if (says_where || left_out.contains("--" + key) || value.empty() ||
        overruled_by(parser, key) != nullptr)
      continue;
    if (option->get_expected_min() == 0) {
      file.insert(key, option->as<bool>());
    } else if (key == "data" || key == "init-weights") {
      file.insert(key, path_as_text(std::filesystem::absolute(value)));
    } else {
      insert_setting(file, key, value);
    }
  }
  toml::array tables;
  for (const nlohmann::ordered_json& layer : layers) {
    toml::table table;
    for (const auto& [key, value] : layer.items())
      insert_setting(table, key, value.is_string() ? value.get<std::string>() : value.dump());
    tables.push_back(std::move(table));
  }
  if (!tables.empty()) file.insert("layer", std::move(tables));
  std::ostringstream text;
  text << toml::toml_formatter(file, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

}  // namespace halognn
