#include "cli/flags.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "aggregate/kernels.h"
#include "base/numbers.h"
#include "base/text.h"

namespace halognn {
namespace {

constexpr Count max_threads = 2048;
constexpr const char* servers_choice = "the server chooses this; give it to 'halognn serve'";

std::optional<double> finite_number(std::string_view text) {
  const auto value = parse_number(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

// Zero unless the text is a number with a unit.
double mebibytes_in(std::string text) try {
  using Size = CLI::AsNumberWithUnit;
  std::map<std::string, double> units;
  for (const auto& [letter, unit] :
       {std::pair("k", 0x1p-10), {"m", 1}, {"g", 0x1p10}, {"t", 0x1p20}}) {
    for (const std::string ending : {"", "b", "ib"}) units[letter + ending] = unit;
  }
  if (!contains_any(text, "0123456789")) return 0;
  Size(units, static_cast<Size::Options>(Size::CASE_INSENSITIVE | Size::UNIT_REQUIRED))(text);
  return finite_number(text).value_or(0);
} catch (const CLI::ValidationError&) {
  return 0;
}

double seconds_in(const std::string& text, const std::string& flag) {
  static const std::map<char, double> units{{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}};
  std::string numbers = lower_case(text);
  const auto unit = units.find(numbers.empty() ? ' ' : numbers.back());
  if (unit != units.end()) numbers.pop_back();
  const std::vector<std::string> parts = CLI::detail::split(numbers, ':');
  const bool sound = parts.size() == 1 || (parts.size() == 3 && unit == units.end());
  double seconds = 0;
  for (const std::string& part : parts) {
    const double value = parse_number(part).value_or(-1);
    if (!sound || !(value >= 0))
      throw CLI::ValidationError(
          flag, fmt::format("{:?} is not a time such as 90, 45m, 1.5h or 1:30:00", text));
    seconds = 60 * seconds + value;
  }
  return unit == units.end() ? seconds : seconds * unit->second;
}

}  // namespace

CLI::Validator whole_number(Count lowest, Count highest) {
  return {[=](std::string& text) {
            const Count value = parse_count(text).value_or(-1);
            if (value < lowest || value > highest) {
              return fmt::format("{:?} is not a whole number from {} to {}", text, lowest, highest);
            }
            text = std::to_string(value);  // CLI11 would read a leading zero as octal.
            return std::string();
          },
          ""};
}

CLI::Validator number_that(const std::string& description,
                           const std::function<bool(double)>& accepts) {
  return {[=](const std::string& text) {
            const auto value = finite_number(text);
            const bool fine = value && accepts(*value);
            return fine ? std::string() : fmt::format("{:?} is not a number {}", text, description);
          },
          ""};
}

CLI::Validator not_negative() {
  return number_that("of 0 or more", [](double value) { return value >= 0; });
}

CLI::Validator above_zero() {
  return number_that("above 0", [](double value) { return value > 0; });
}

std::vector<double> parse_numbers(const std::string& list, const std::string& flag,
                                  const std::function<bool(double)>& accepts) {
  std::vector<double> numbers;
  for (const std::string& text : CLI::detail::split(list, ',')) {
    const auto value = finite_number(trimmed(text));
    if (!value || !accepts(*value))
      throw CLI::ValidationError(flag, fmt::format("{:?} is not a number that it takes", text));
    numbers.push_back(*value);
  }
  return numbers;
}

void add_output(CLI::App& parser, std::filesystem::path& output, bool& replace,
                const std::string& help) {
  parser.add_option("-o,--output", output, help)->required();
  parser.add_flag("--force", replace, "Replace an earlier output");
}

void add_seed(CLI::App& parser, std::uint64_t& seed, const std::string& help) {
  parser.add_option("--seed", seed, help)
      ->transform(whole_number(0, std::numeric_limits<Count>::max()))
      ->capture_default_str();
}

void add_byte_size(CLI::App& parser, const std::string& flag, std::optional<Count>& bytes,
                   const std::string& help) {
  const auto set = [&bytes, flag](const std::string& text) {
    const double size = mebibytes_in(text);
    if (size <= 0)
      throw CLI::ValidationError(
          flag, fmt::format("{:?} is not a size with a unit, such as 512M or 16G", text));
    bytes = std::llround(std::min(size * 0x1p20, 0x1p62));
  };
  parser.add_option_function<std::string>(flag, set, help)->type_name("SIZE");
}

void add_memory(CLI::App& parser, std::optional<Count>& bytes) {
  add_byte_size(
      parser, "--memory", bytes,
      "Stay within this, such as 16G, by using the output's disk (default: the machine's)");
}

void add_duration(CLI::App& parser, const std::string& flag, std::optional<double>& seconds,
                  double shortest, const std::string& help) {
  const auto set = [&seconds, flag, shortest](const std::string& text) {
    const double given = seconds_in(text, flag);
    if (given > 0 && given < shortest)
      throw CLI::ValidationError(
          flag, fmt::format("{:?} is too short; give 0, or at least {} s", text, shortest));
    seconds = given;
  };
  parser.add_option_function<std::string>(flag, set, help)->type_name("TIME");
}

void add_compute(CLI::App& parser, ComputeOptions& options) {
  DeviceOptions& device = options.device;
  add_choice(parser, "--device", device.kind, device_names,
             "Where this rank computes; ranks may differ");
  // CLI11 reads options in this order, so the device is known by now.
  const auto only_on = [&device](DeviceKind kind) {
    return [&device, kind](const std::string& /*value*/) {
      if (device.kind == DeviceKind::remote) return std::string(servers_choice);
      return device.kind == kind
                 ? ""
                 : fmt::format("it has no effect without --device {}", name_of(kind));
    };
  };
  parser.add_option("--kernel", device.kernel, "The CPU's aggregation kernel")
      ->transform(CLI::IsMember(kernel_names(), CLI::ignore_case))
      ->check(only_on(DeviceKind::cpu))
      ->capture_default_str();
  add_choice(parser, "--precision", device.precision, precision_names,
             "mixed stores activations in 16 bits, on CPUs")
      ->check([&device](const std::string& value) {
        return device.kind == DeviceKind::cpu || value == name_of(Precision::fp32) ? ""
               : device.kind == DeviceKind::remote                                 ? servers_choice
                                                   : "GPUs store only float32; try --gpu-math fast";
      });
  add_choice(parser, "--gpu-math", device.gpu_math, gpu_math_names,
             "fast allows TF32, and sums that vary from run to run")
      ->check(only_on(DeviceKind::cuda));
  parser.add_option("--threads", options.threads, "Threads of each rank (default: its cores)")
      ->transform(whole_number(1, max_threads));
}

void add_other_edges(CLI::App& parser, bool& allowed) {
  parser.add_flag("--other-edges", allowed,
                  "Accept a graph that differs from the model's in direction or in having weights");
}

void add_model_and_data(CLI::App& parser, ApplyOptions& options) {
  parser.add_option("run", options.run, "The folder that 'train' wrote")->required();
  parser.add_option("data", options.source, "A dataset or a folder of shards")->required();
  add_other_edges(parser, options.other_edges);
  add_compute(parser, options.compute);
}

}  // namespace halognn
