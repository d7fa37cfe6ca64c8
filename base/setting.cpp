#include "base/setting.h"

#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "base/error.h"
#include "base/numbers.h"

namespace halognn {
namespace {

double seconds_in(const std::string& text) {
  static const std::map<char, double> units{{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}};
  std::string numbers = lower_case(text);
  const auto unit = units.find(numbers.empty() ? ' ' : numbers.back());
  if (unit != units.end()) numbers.pop_back();
  const std::vector<std::string_view> parts = pieces_of(numbers, ':');
  const bool sound = parts.size() == 1 || (parts.size() == 3 && unit == units.end());
  double seconds = 0;
  for (const std::string_view part : parts) {
    const double value = parse_number(part).value_or(-1);
    if (!sound || !(value >= 0))
      throw InputError("{} is not a time such as 90, 45m, 1.5h or 1:30:00", quote(text));
    seconds = 60 * seconds + value;
  }
  return unit == units.end() ? seconds : seconds * unit->second;
}

SettingValue unless_empty(const std::string& text) {
  return text.empty() ? SettingValue() : SettingValue(text);
}

}  // namespace

std::string text_of(const SettingValue& value) {
  const auto print = []<class Value>(const Value& held) {
    if constexpr (std::is_same_v<Value, std::monostate>) {
      return std::string();
    } else {
      return fmt::format("{}", held);
    }
  };
  return std::visit(print, value);
}

Settings joined(std::initializer_list<Settings> tables) {
  Settings all;
  for (const Settings& table : tables) all.insert(all.end(), table.begin(), table.end());
  return all;
}

Settings grouped(const std::string& heading, Settings settings) {
  for (Setting& setting : settings) setting.group = heading;
  return settings;
}

const Setting* find_setting(const Settings& settings, std::string_view key) {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? nullptr : &*found;
}

bool has_effect(const Setting& setting, const Settings& all) {
  const std::optional<Condition>& condition = setting.condition;
  if (!condition) return true;
  const std::string given = find_setting(all, condition->key)->field.text();
  const bool is_met =
      fmt::format(" {} ", condition->value).find(fmt::format(" {} ", given)) != std::string::npos;
  return is_met != condition->is_inverse;
}

void read_setting(const Setting& setting, const std::string& text, const Settings& all) {
  try {
    setting.field.read(text);
  } catch (const InputError& error) {
    throw InputError("--{}: {}", setting.key, error.what());
  }
  if (has_effect(setting, all) || setting.field.text() == setting.condition->harmless) return;
  const auto& [key, value, advice, harmless, is_inverse] = *setting.condition;
  throw InputError("--{} has no effect {} --{}{}{}{}", setting.key, is_inverse ? "with" : "without",
                   key, value == "true" ? "" : fmt::format(" {}", value),
                   advice.empty() ? "" : "; ", advice);
}

Count whole_in(std::string_view text, Count lowest, Count highest) {
  const Count value = parse_count(text).value_or(-1);
  if (value >= lowest && value <= highest) return value;
  throw InputError("{} is not a whole number from {} to {}", quote(text), lowest, highest);
}

double number_in(std::string_view text, const NumberRange& range) {
  const std::optional<double> value = parse_number(text);
  if (value && std::isfinite(*value) && range.contains(*value)) return *value;
  throw InputError("{} is not a number {}", quote(text), range.description);
}

std::vector<double> numbers_in(std::string_view list, const NumberRange& range) {
  std::vector<double> numbers;
  for (const std::string_view text : pieces_of(list, ','))
    numbers.push_back(number_in(trimmed(text), range));
  return numbers;
}

std::size_t choice_in(std::string_view text, const std::vector<std::string>& names) {
  const auto found =
      std::ranges::find_if(names, [&](const std::string& name) { return is_one_of(text, {name}); });
  if (found != names.end()) return found - names.begin();
  throw InputError("{} is not in {}", quote(text), field::choices_text(names));
}

double as_written(float value) { return parse_number(fmt::to_string(value)).value(); }

namespace field {

std::string choices_text(const std::vector<std::string>& names) {
  return fmt::format("{{{}}}", fmt::join(names, ","));
}

Field on_off(bool& variable) {
  return {"",
          [&variable](const std::string& text) {
            variable = is_one_of(text, {"true", "yes", "on", "1"});
            if (!variable && !is_one_of(text, {"false", "no", "off", "0"}))
              throw InputError("{} is neither true nor false", quote(text));
          },
          [&variable] { return SettingValue(variable); }};
}

Field text(std::string& variable) {
  return {"TEXT",
          [&variable](const std::string& text) {
            if (!is_utf8(text)) throw InputError("{} is not UTF-8; retype it", quote(text));
            variable = text;
          },
          [&variable] { return unless_empty(variable); }};
}

Field path(std::filesystem::path& variable) {
  return {"PATH", [&variable](const std::string& text) { variable = text; },
          [&variable] {
            return unless_empty(variable.empty() ? variable : std::filesystem::absolute(variable));
          }};
}

Field one_of(std::string& variable, const std::vector<std::string>& names) {
  return {choices_text(names),
          [names, &variable](const std::string& text) { variable = names[choice_in(text, names)]; },
          [&variable] { return unless_empty(variable); }};
}

Field duration(std::optional<double>& seconds, double shortest) {
  return {"TIME",
          [shortest, &seconds](const std::string& text) {
            const double given = seconds_in(text);
            if (given > 0 && given < shortest)
              throw InputError("{} is too short; give 0, or at least {} s", quote(text), shortest);
            seconds = given;
          },
          [&seconds] { return seconds ? SettingValue(*seconds) : SettingValue(); }};
}

}  // namespace field
}  // namespace halognn
