// What --help prints. A description's first line is its summary, and the rest is left to
// docs/reference.md, which scripts/write_reference.py makes from --describe.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

namespace halognn {

// Subcommands that are added later inherit it.
void use_grouped_help(CLI::App& program);

// Ends the command's help with an example, and starts it with the flags that most users need.
// Call it once the command has those flags.
void finish_help(CLI::App& parser, const std::string& example,
                 const std::vector<std::string>& common_keys = {});

struct FlagGroup {
  std::string heading;
  std::vector<const CLI::Option*> flags;
};

// The arguments come first, then the common flags, and those without a group last.
std::vector<FlagGroup> groups_of(const CLI::App& parser);

// Such as "-o, --output PATH".
std::string usage_of(const CLI::Option& flag);
// Such as "bench kernels". It is empty for the program itself.
std::string name_of(const CLI::App& parser);

std::string summary_of(const std::string& description);
std::string details_of(const std::string& description);

}  // namespace halognn
