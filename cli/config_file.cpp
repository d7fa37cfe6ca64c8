#include "cli/config_file.h"

#include <toml++/toml.h>

#include <map>
#include <numeric>

#include "base/error.h"
#include "base/mapping.h"
#include "base/text.h"

namespace halognn {
namespace {

std::string key_of(const CLI::Option& option) { return option.get_single_name(); }

std::vector<CLI::Option*> settings_of(CLI::App& parser) {
  return parser.get_options(
      [](CLI::Option* option) { return key_of(*option) != "help" && key_of(*option) != "config"; });
}

std::string value_of(const CLI::Option& option) {
  return option.count() > 0 ? option.results().back() : option.get_default_str();
}

// The option whose value leaves this one without effect, if there is one.
const CLI::Option* overruled_by(const CLI::App& parser, const std::string& key) {
  static const std::map<std::string, std::pair<const char*, const char*>> conditions{
      {"delay", {"--exchange", "delayed"}},
      {"delay-output", {"--exchange", "delayed"}},
      {"kernel", {"--device", "cpu"}},
      {"gpu-math", {"--device", "cuda"}}};
  const auto condition = conditions.find(key);
  if (condition == conditions.end()) return nullptr;
  const CLI::Option* decider = parser.get_option(condition->second.first);
  return lower_case(value_of(*decider)) == condition->second.second ? nullptr : decider;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t at = 1; at < costs.size(); ++at) {
      const std::size_t replaced =
          std::exchange(diagonal, costs[at]) + (letter == to[at - 1] ? 0 : 1);
      costs[at] = std::min({replaced, costs[at] + 1, costs[at - 1] + 1});
    }
  }
  return costs.back();
}

std::string nearest_key(CLI::App& parser, std::string_view key) {
  static const std::map<std::string, std::string, std::less<>> synonyms{
      {"learning-rate", "lr"},
      {"hidden-channels", "hidden"},
      {"num-layers", "layers"},
      {"dataset", "data"}};
  if (const auto synonym = synonyms.find(key); synonym != synonyms.end()) return synonym->second;
  const auto distance = [&](const CLI::Option* option) {
    return edit_distance(key, key_of(*option));
  };
  return key_of(*std::ranges::min(settings_of(parser), {}, distance));
}

std::string text_of(const toml::node& value, const std::string& place) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* whole = value.as_integer()) return fmt::to_string(whole->get());
  if (const auto* number = value.as_floating_point()) return fmt::to_string(number->get());
  if (const auto* truth = value.as_boolean()) return fmt::to_string(truth->get());
  if (!value.is_array())
    throw InputError(
        "{}: give a number, a string or a list, at the top of the file and under no [heading]",
        place);
  std::string joined;
  for (const toml::node& item : *value.as_array())
    joined += (joined.empty() ? "" : ",") + text_of(item, place);
  return joined;
}

struct Entry {
  std::string value;
  std::string place;
};

std::map<std::string, Entry> read_entries(const std::string& path, CLI::App& parser) {
  const Mapping file = Mapping::of_file(path);
  toml::table table;
  try {
    table =
        toml::parse(std::string_view(file.as<const char>().data(), file.as<const char>().size()));
  } catch (const toml::parse_error& error) {
    throw InputError("{}, line {}: {}; write key = value, with text in quotes", path,
                     error.source().begin.line, error.description());
  }
  std::map<std::string, Entry> entries;
  for (const auto& [written, value] : table) {
    const std::string place = fmt::format("{}, line {}", path, written.source().begin.line);
    std::string key = lower_case(written.str());
    std::ranges::replace(key, '_', '-');
    Entry entry{text_of(value, place), place};
    if (const std::string nearest = nearest_key(parser, key); nearest != key)
      throw InputError("{}: there is no setting {}; did you mean {}?", place, quote(written.str()),
                       nearest);
    if (!entries.emplace(key, std::move(entry)).second)
      throw InputError("{}: {} is set twice; keep one", place, key);
  }
  return entries;
}

void apply_config(const std::string& path, CLI::App& parser) {
  std::map<std::string, Entry> entries = read_entries(path, parser);
  const std::vector<CLI::Option*> settings = settings_of(parser);
  for (const CLI::Option* option : settings) {
    const CLI::Option* decider = overruled_by(parser, key_of(*option));
    if (option->count() > 0 || (decider != nullptr && decider->count() > 0))
      entries.erase(key_of(*option));
  }
  // In their own order, since one option's check may read an earlier one's value.
  for (CLI::Option* option : settings) {
    const auto entry = entries.find(key_of(*option));
    if (entry != entries.end()) option->add_result(entry->second.value);
    try {
      if (option->count() > 0) option->run_callback();
    } catch (const CLI::ParseError& error) {
      if (entry == entries.end()) throw;
      throw InputError("{}: {}", entry->second.place, error.what());
    }
  }
}

}  // namespace

void add_config_flag(CLI::App& parser) {
  parser.add_option_function<std::string>(
      "--config", [&parser](const std::string& path) { apply_config(path, parser); },
      "A TOML file of these settings; flags override it");
}

std::string resolved_config(const CLI::App& parser) {
  std::ostringstream file;
  for (const CLI::Option* option : parser.get_options()) {
    const std::string key = key_of(*option);
    const std::string value = value_of(*option);
    const bool says_where = key == "config" || key == "output" || key == "force";
    if (says_where || value.empty() || overruled_by(parser, key) != nullptr) continue;
    file << key << " = ";
    double number = 0;
    const bool is_path = key == "data" || key == "init-weights";
    if (option->get_expected_min() == 0) {
      file << (option->as<bool>() ? "true" : "false");
    } else if (!is_path && CLI::detail::lexical_cast(value, number)) {
      // A seed may have more digits than a double.
      const bool whole =
          value.find_first_not_of("0123456789") == std::string::npos && value[0] != '0';
      file << (whole ? value : fmt::to_string(number));
    } else {
      file << toml::value(is_path ? std::filesystem::absolute(value).string() : value);
    }
    file << '\n';
  }
  return file.str();
}

}  // namespace halognn
