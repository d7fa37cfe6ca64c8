// Settings in a TOML file, under their flags' names without the dashes.
#pragma once

#include <map>

#include "base/setting.h"
#include "program/formula_tokens.h"

namespace halognn {

// A setting as the user wrote it, before anything has read its text.
struct GivenValue {
  std::string text;
  FormulaOrigin origin;  // Where the text stands, if that is in a file.
  std::string written_key;

  // What a message about it starts with.
  [[nodiscard]] std::string place() const {
    return origin.file.empty() ? "" : fmt::format("{}, line {}: ", origin.file, origin.first_line);
  }
};

using GivenValues = std::map<std::string, GivenValue>;

struct ConfigFile {
  std::string path;
  GivenValues run;
  std::vector<GivenValues> layers;  // Its [[layer]] tables.
};

ConfigFile read_config_file(const std::string& path);

// It leaves out the settings that have no value.
std::string config_text(const Settings& run, const std::vector<Settings>& layers);
// That text with another value for one of the run's settings, or with none.
std::string with_setting(const std::string& text, const std::string& key,
                         std::optional<Count> value);

}  // namespace halognn
