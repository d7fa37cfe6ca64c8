#include "cli/flags.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "base/numbers.h"
#include "base/text.h"
#include "cli/stop_signals.h"
#include "cli/version.h"

namespace halognn {
namespace {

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
  return parse_number(text).value_or(0);
} catch (const CLI::ValidationError&) {
  return 0;
}

CLI::Option* add_option_for(CLI::App& parser, const Setting& setting,
                            const std::function<void(const std::string&)>& take) {
  const std::string& key = setting.key;
  const std::string name = key == "data" ? key : key == "output" ? "-o,--output" : "--" + key;
  const std::string& group =
      setting.group.empty() ? parser.option_defaults()->get_group() : setting.group;
  if (setting.field.type.empty()) {
    const auto take_switch = [take](std::int64_t times) { take(times > 0 ? "true" : "false"); };
    return parser.add_flag_function(name, take_switch, setting.help)->group(group);
  }
  const std::string shown = setting.field.text();
  return parser.add_option_function<std::string>(name, take, setting.help)
      ->type_name(setting.field.type)
      ->default_str(shown == "[]" ? "" : shown)
      ->group(group);
}

CLI::Option* add_setting_of(CLI::App& parser, const Setting& setting, const Settings& all) {
  // CLI11 takes the options in their order, so a setting's condition has been read before it.
  return add_option_for(parser, setting, [setting, all](const std::string& text) {
    try {
      read_setting(setting, text, all);
    } catch (const InputError& error) {
      throw CLI::ValidationError(error.what());
    }
  });
}

}  // namespace

CLI::Option* add_setting(CLI::App& parser, const Setting& setting) {
  return add_setting_of(parser, setting, {});
}

void add_settings(CLI::App& parser, const Settings& settings) {
  for (const Setting& setting : settings) add_setting_of(parser, setting, settings);
}

void record_settings(CLI::App& parser, const Settings& settings, GivenValues& given) {
  for (const Setting& setting : settings) {
    add_option_for(parser, setting,
                   [&given, key = setting.key](const std::string& text) { given[key] = {text}; });
  }
}

void add_run_flags(CLI::App& parser, Configuration& given, TrainOptions& options,
                   const Settings& settings) {
  options.version = short_version();
  options.checkpointing.stop_requested = stop_requested;
  options.checkpointing.before_epochs = stop_on_interruptions;
  parser
      .add_option(
          "--config", given.file.path,
          "A TOML file of these flags, and of layers one by one\n"
          "Flags on the command line override it. Its paths start at the working folder. It "
          "may have 4 MiB, and 2,000 dots in its keys.")
      ->type_name("PATH");
  StackOptions defaults;
  record_settings(parser, joined({defaults.settings(), settings}), given.flags);
  parser.add_flag("--events")
      ->description(
          "Report progress as JSON, for a program to read\n"
          "Each line on standard error starts with `halognn: event: `, and has either a `status` "
          "or an epoch's line of the log.");
  parser.callback([settings, &given, &parser] {
    if (parser.count("--config") > 0) given.file = read_config_file(given.file.path);
    given.read_first(settings);
    if (!given.gives("data")) throw CLI::RequiredError("data");
    const Setting* dry_run = find_setting(settings, "dry-run");
    if (!given.gives("output") && (dry_run == nullptr || dry_run->field.text() != "true"))
      throw CLI::RequiredError("--output");
  });
}

void add_output(CLI::App& parser, std::filesystem::path& output, bool& replace,
                const std::string& help) {
  parser.add_option("-o,--output", output, help)->required()->type_name("PATH");
  parser.add_flag("--force", replace, "Replace an earlier output");
}

void add_seed(CLI::App& parser, std::uint64_t& seed, const std::string& help) {
  add_setting(parser, {"seed", field::whole(seed, 0, std::numeric_limits<Count>::max()), help});
}

void add_byte_size(CLI::App& parser, const std::string& flag, std::optional<Count>& bytes,
                   const std::string& help) {
  const auto set = [&bytes, flag](const std::string& text) {
    const double size = mebibytes_in(text);
    if (!(size > 0))
      throw CLI::ValidationError(
          flag, fmt::format("{:?} is not a size with a unit, such as 512M or 16G", text));
    bytes = std::llround(std::min(size * 0x1p20, 0x1p62));
  };
  parser.add_option_function<std::string>(flag, set, help)->type_name("SIZE");
}

void add_memory(CLI::App& parser, std::optional<Count>& bytes) {
  add_byte_size(
      parser, "--memory", bytes,
      "Stay within this much memory, such as 16G, by using the output's disk\n"
      "Units are powers of 1024. The default is the machine's memory, or the job's limit if that "
      "is lower. Under `mpirun` it is each rank's. The output is the same for any budget.");
}

void add_model_and_data(CLI::App& parser, ApplyOptions& options) {
  parser.add_option("run", options.run, "The folder that 'train' wrote")->required();
  parser
      .add_option("data", options.source,
                  "A dataset or a folder of shards\n"
                  "Several ranks partition a dataset into a temporary folder, which all of them "
                  "must be able to read. It lies beside the output, or else in the working folder.")
      ->required();
  add_setting(parser, other_edges_setting(options.other_edges));
  add_settings(parser, options.compute.settings());
}

}  // namespace halognn
