// Kinds of flag that several commands have.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <optional>

#include "predict/applied_model.h"

namespace halognn {

// Ends the command's help.
inline void add_example(CLI::App& parser, const std::string& example) {
  parser.footer("Example:\n  " + example);
}

void add_output(CLI::App& parser, std::filesystem::path& output, bool& replace,
                const std::string& help);
void add_seed(CLI::App& parser, std::uint64_t& seed, const std::string& help);

// A size such as 512M or 1.5GiB. Units are powers of 1024.
void add_byte_size(CLI::App& parser, const std::string& flag, std::optional<Count>& bytes,
                   const std::string& help);
void add_memory(CLI::App& parser, std::optional<Count>& bytes);

// Seconds, a number with one of the units s, m, h and d, or hours:minutes:seconds.
// It must be 0, or at least `shortest` seconds.
void add_duration(CLI::App& parser, const std::string& flag, std::optional<double>& seconds,
                  double shortest, const std::string& help);

void add_compute(CLI::App& parser, ComputeOptions& options);
void add_other_edges(CLI::App& parser, bool& allowed);
void add_model_and_data(CLI::App& parser, ApplyOptions& options);

// `names` are in the order of the enumeration's values.
template <class Enum, class Value>
CLI::Option* add_choice_without_default(CLI::App& parser, const std::string& flag, Value& value,
                                        std::span<const char* const> names,
                                        const std::string& help) {
  const std::vector<std::string> choices(names.begin(), names.end());
  const auto set = [&value, choices](const std::string& name) {
    value = static_cast<Enum>(std::ranges::find(choices, name) - choices.begin());
  };
  return parser.add_option_function<std::string>(flag, set, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

template <class Enum>
CLI::Option* add_choice(CLI::App& parser, const std::string& flag, Enum& value,
                        std::span<const char* const> names, const std::string& help) {
  return add_choice_without_default<Enum>(parser, flag, value, names, help)
      ->default_str(name_of(value));
}

// The finite numbers of a flag's comma-separated list, which must each pass `accepts`.
std::vector<double> parse_numbers(const std::string& list, const std::string& flag,
                                  const std::function<bool(double)>& accepts);

// Unlike CLI::Range, these refuse NaN, and say what they accept.
CLI::Validator whole_number(Count lowest, Count highest);
CLI::Validator number_that(const std::string& description,
                           const std::function<bool(double)>& accepts);
CLI::Validator not_negative();
CLI::Validator above_zero();

}  // namespace halognn
