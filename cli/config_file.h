// A command's flags in a TOML file, under their names without the dashes.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace halognn {

// Must be the parser's first option, since it fills in those that the command line leaves out.
void add_config_flag(CLI::App& parser);

// After parsing: every setting, given or default, as a file that repeats the command.
std::string resolved_config(const CLI::App& parser);

}  // namespace halognn
