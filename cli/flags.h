// Turns settings into flags, and has the kinds of flag that several commands share.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>

#include "cli/help.h"
#include "predict/applied_model.h"
#include "train/configuration.h"

namespace halognn {

// These two read each flag's text as soon as it is parsed.
CLI::Option* add_setting(CLI::App& parser, const Setting& setting);
void add_settings(CLI::App& parser, const Settings& settings);
// Its field reads a list with commas, to which each repeat of the flag adds.
inline void add_list_setting(CLI::App& parser, const Setting& setting) {
  add_setting(parser, setting)->delimiter(',')->multi_option_policy(CLI::MultiOptionPolicy::Join);
}
// This one only notes the texts, since a file or an earlier run may have a say too.
void record_settings(CLI::App& parser, const Settings& settings, GivenValues& given);

// The flags of a command that trains, with those of the layers, --config and --events. It also
// lets signals stop the run.
void add_run_flags(CLI::App& parser, Configuration& given, TrainOptions& options,
                   const Settings& settings);

void add_output(CLI::App& parser, std::filesystem::path& output, bool& replace,
                const std::string& help);
void add_seed(CLI::App& parser, std::uint64_t& seed, const std::string& help);

// A size such as 512M or 1.5GiB. Units are powers of 1024.
void add_byte_size(CLI::App& parser, const std::string& flag, std::optional<Count>& bytes,
                   const std::string& help);
void add_memory(CLI::App& parser, std::optional<Count>& bytes);

void add_model_and_data(CLI::App& parser, ApplyOptions& options);

}  // namespace halognn
