// Something that a user can set. A table of settings feeds the flags, the manual's reference, the
// configuration files, the ranks' agreement and the check on resuming, so that a setting is
// declared only once.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/ids.h"

namespace halognn {

// The first alternative stands for a setting that has no value.
using SettingValue =
    std::variant<std::monostate, bool, Count, double, std::string, std::vector<double>>;

// A field reads this text back as the same value. It is empty if there is none.
std::string text_of(const SettingValue& value);

// Connects a setting to a variable, which must outlive it.
struct Field {
  std::string type;  // What the help says that it takes. A switch takes nothing.
  // A text that it does not take gets an InputError, to which the caller adds the place.
  std::function<void(const std::string&)> read;
  std::function<SettingValue()> value = [] { return SettingValue(); };

  [[nodiscard]] std::string text() const { return text_of(value()); }
};

// From the widest reach to the narrowest. All but the last are saved in a run's config.toml.
enum class Scope {
  result,    // All ranks must agree on it, and a resumed run must repeat it.
  schedule,  // All ranks must agree on it, and a resumed run may change it.
  kept,      // Ranks may differ. A resumed run takes the first rank's, unless it is given again.
  local,     // It concerns one rank of one job.
  command    // It says what to do with the other settings.
};

// A setting has an effect only while an earlier one has this value.
struct Condition {
  std::string key;
  std::string value;  // Several are joined by " or ".
  std::string advice;
  std::string harmless = "false";  // The one value that it may have regardless.
  bool is_inverse = false;         // The earlier one must have any other value instead.
};

struct Setting {
  std::string key;  // Its flag without the dashes, and its name in a configuration file.
  Field field;
  std::string help;  // --help shows its first line, and docs/reference.md has all of it.
  Scope scope = Scope::result;
  std::optional<Condition> condition;
  std::string group;  // Its heading in both.
};

using Settings = std::vector<Setting>;

Settings joined(std::initializer_list<Settings> tables);
Settings grouped(const std::string& heading, Settings settings);
// Null if there is none.
const Setting* find_setting(const Settings& settings, std::string_view key);
bool has_effect(const Setting& setting, const Settings& all);
// Refuses a text that would have no effect, or that the field does not take. The message starts
// with the setting's flag.
void read_setting(const Setting& setting, const std::string& text, const Settings& all);

struct NumberRange {
  const char* description;
  bool (*contains)(double value);
};

inline constexpr NumberRange not_negative{"of 0 or more", [](double value) { return value >= 0; }};
inline constexpr NumberRange above_zero{"above 0", [](double value) { return value > 0; }};
inline constexpr NumberRange zero_to_one{"from 0 to 1",
                                         [](double value) { return value >= 0 && value <= 1; }};
inline constexpr NumberRange dropout_rates{
    "from 0 to below 1", [](double value) { return value >= 0 && static_cast<float>(value) < 1; }};

// Each of these throws an InputError that says what it takes. No number may be NaN or infinite.
Count whole_in(std::string_view text, Count lowest, Count highest);
double number_in(std::string_view text, const NumberRange& range);
std::vector<double> numbers_in(std::string_view list, const NumberRange& range);
// Letter case does not matter. Returns the name's place.
std::size_t choice_in(std::string_view text, const std::vector<std::string>& names);

// The double that prints as the float does.
double as_written(float value);

namespace field {

Field on_off(bool& variable);
Field text(std::string& variable);
// Its value is absolute, so that a saved configuration works from any folder.
Field path(std::filesystem::path& variable);
// An empty variable has no value.
Field one_of(std::string& variable, const std::vector<std::string>& names);
// Seconds, a number with one of the units s, m, h and d, or hours:minutes:seconds. It must be 0, or
// at least `shortest` seconds.
Field duration(std::optional<double>& seconds, double shortest = 0);

// The variable may be optional. A value below the lowest counts as none.
template <class Whole>
Field whole(Whole& variable, Count lowest, Count highest) {
  return {"INT",
          [=, &variable](const std::string& text) {
            using Stored = typename decltype(std::optional(variable))::value_type;
            variable = static_cast<Stored>(whole_in(text, lowest, highest));
          },
          [=, &variable] {
            const auto value = std::optional(variable);
            return value && std::cmp_greater_equal(*value, lowest)
                       ? SettingValue(static_cast<Count>(*value))
                       : SettingValue();
          }};
}

// The variable is a float or a double, and may be optional.
template <class Number>
Field number(Number& variable, const NumberRange& range) {
  using Stored = typename decltype(std::optional(variable))::value_type;
  return {"FLOAT",
          [range, &variable](const std::string& text) {
            variable = static_cast<Stored>(number_in(text, range));
          },
          [&variable] {
            const std::optional<Stored> value = variable;
            if (!value) return SettingValue();
            return SettingValue(std::is_same_v<Stored, float>
                                    ? as_written(static_cast<float>(*value))
                                    : double{*value});
          }};
}

std::string choices_text(const std::vector<std::string>& names);

// `names` are in the order of the enumeration's values.
template <class Enum>
Field choice(Enum& variable, std::span<const char* const> names) {
  const std::vector<std::string> all(names.begin(), names.end());
  return {choices_text(all),
          [all, &variable](const std::string& text) {
            variable = static_cast<Enum>(choice_in(text, all));
          },
          [all, &variable] { return SettingValue(all.at(static_cast<std::size_t>(variable))); }};
}

}  // namespace field
}  // namespace halognn
