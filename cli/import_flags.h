// The flags that say what 'import' reads, and how. They may come from a command line, from a
// configuration file, or from an earlier import.
#pragma once

#include <CLI/CLI.hpp>

#include "datasets/import_options.h"
#include "graph/dataset.h"

namespace halognn {

void add_import_flags(CLI::App& parser, ImportOptions& options);

// Reads the values at once. Each is whole, even if it holds a comma.
void give_flag(CLI::Option& option, const std::vector<std::string>& values);

// Those that say how files are read, and not which. The importer itself notes the features'
// columns.
FlagValues flags_to_keep(const CLI::App& parser);

// Gives the parser those of an `earlier` import's flags that start with the prefix, unless it has
// them.
void repeat_flags(const FlagValues& earlier, const std::string& prefix, CLI::App& parser,
                  TableOptions& tables);

}  // namespace halognn
