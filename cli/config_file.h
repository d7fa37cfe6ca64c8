// A command's flags in a TOML file, under their names without the dashes.
#pragma once

#include <CLI/CLI.hpp>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>

namespace halognn {

struct Setting {
  std::string value;
  std::string place;
  std::string written_key;
};

using Settings = std::map<std::string, Setting>;

// What is left of a file once its flags are set.
struct ConfigFile {
  std::string path;
  std::vector<Settings> layers;       // Its [[layer]] tables.
  std::set<std::string> flags_given;  // On the command line.
};

// Must be the parser's first option, since it fills in those that the command line leaves out.
void add_config_flag(CLI::App& parser, ConfigFile& file);

// The option whose value leaves this one without effect, if there is one.
const CLI::Option* overruled_by(const CLI::App& parser, const std::string& key);

// Gives each setting to the option of its name. Any other key is refused, with a suggestion.
void apply_settings(const Settings& settings, CLI::App& parser);

// After parsing: every setting, given or default, but for the flags `left_out`. Each of the
// `layers` is a table.
std::string flags_as_toml(const CLI::App& parser, const std::set<std::string>& left_out,
                          const std::vector<nlohmann::ordered_json>& layers);

}  // namespace halognn
