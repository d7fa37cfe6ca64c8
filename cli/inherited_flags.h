// Flags that a command takes from an earlier one, unless the user gives them again.
#pragma once

#include "cli/config_file.h"
#include "graph/dataset.h"

namespace halognn {

// After parsing. Returns whether it set the flag, which it does unless the user has.
bool inherit_flag(CLI::App& parser, const std::string& flag,
                  const std::vector<std::string>& values);

// The settings of a checkpoint or a model, where a layer's flag has a value for each layer. Layers
// that differ become the file's list.
void inherit_settings(FlagValues settings, CLI::App& parser, ConfigFile& file);

}  // namespace halognn
