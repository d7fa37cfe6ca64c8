#include "cli/help.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace halognn {
namespace {

constexpr const char* arguments_heading = "Arguments";
constexpr const char* common_heading = "Common flags";
constexpr const char* other_heading = "Other flags";

// The name, and beside it the text, wrapped between words.
std::string help_entry(const std::string& name, const std::string& text) {
  constexpr std::size_t text_column = 28;
  constexpr std::size_t line_width = 100;
  std::string whole;
  std::string line = "  " + name;
  const auto end_line = [&] { whole += std::exchange(line, "") + '\n'; };
  if (line.size() >= text_column) end_line();
  for (const std::string_view word : pieces_of(text, ' ')) {
    if (line.size() + word.size() >= line_width) end_line();
    line = fmt::format("{:{}} {}", line, text_column, word);
  }
  end_line();
  return whole;
}

std::string flag_entry(const CLI::Option& flag) {
  std::string text = summary_of(flag.get_description());
  if (flag.get_required() && !flag.get_positional()) text += " (required)";
  if (!flag.get_default_str().empty()) text += " (default: " + flag.get_default_str() + ')';
  return help_entry(usage_of(flag), text);
}

std::string help_text(const CLI::App* parser, const std::string& /*name*/,
                      CLI::AppFormatMode /*mode*/) {
  const std::vector<const CLI::App*> commands = parser->get_subcommands({});
  std::string usage(trimmed("halognn " + name_of(*parser)));
  std::string lists;
  if (!commands.empty()) {
    usage += " COMMAND";
    lists = "\nCommands:\n";
  }
  for (const CLI::App* command : commands)
    lists += help_entry(command->get_name(), summary_of(command->get_description()));
  for (const FlagGroup& group : groups_of(*parser)) {
    lists += fmt::format("\n{}:\n", group.heading);
    for (const CLI::Option* flag : group.flags) {
      lists += flag_entry(*flag);
      if (flag->get_positional())
        usage += flag->get_required() ? ' ' + usage_of(*flag) : " [" + usage_of(*flag) + ']';
    }
  }
  return fmt::format(
      "{}\n\nUsage: {} [FLAGS]\n{}\nThe manual's reference.md says more about each flag.\n\n"
      "Example:\n  {}\n",
      summary_of(parser->get_description()), usage, lists, parser->get_footer());
}

}  // namespace

void use_grouped_help(CLI::App& program) {
  program.formatter_fn(help_text);
  program.option_defaults()->group(other_heading);
  program.set_help_flag("-h,--help", "Print this help");
}

void finish_help(CLI::App& parser, const std::string& example,
                 const std::vector<std::string>& common_keys) {
  parser.footer(example);
  for (const std::string& key : common_keys) parser.get_option("--" + key)->group(common_heading);
}

std::vector<FlagGroup> groups_of(const CLI::App& parser) {
  std::vector<FlagGroup> groups{{arguments_heading}, {common_heading}, {other_heading}};
  for (const CLI::Option* flag : parser.get_options()) {
    const std::string heading = flag->get_positional() ? arguments_heading : flag->get_group();
    if (heading.empty() || flag == parser.get_help_ptr()) continue;
    auto group = std::ranges::find(groups, heading, &FlagGroup::heading);
    if (group == groups.end()) group = groups.insert(groups.end() - 1, {heading});
    group->flags.push_back(flag);
  }
  std::erase_if(groups, [](const FlagGroup& group) { return group.flags.empty(); });
  return groups;
}

std::string usage_of(const CLI::Option& flag) {
  if (flag.get_positional()) {
    std::string name = flag.get_name();
    std::ranges::transform(name, name.begin(), ::toupper);
    return name;
  }
  const std::string letter = flag.get_snames().empty() ? "" : '-' + flag.get_snames()[0] + ", ";
  const std::string value = flag.get_expected_max() == 0 ? "" : ' ' + flag.get_type_name();
  return letter + flag.get_name() + value;
}

std::string name_of(const CLI::App& parser) {
  if (parser.get_parent() == nullptr) return "";
  return std::string(trimmed(name_of(*parser.get_parent()) + ' ' + parser.get_name()));
}

std::string summary_of(const std::string& description) {
  return description.substr(0, description.find('\n'));
}

std::string details_of(const std::string& description) {
  return std::string(trimmed(description.substr(summary_of(description).size())));
}

}  // namespace halognn
