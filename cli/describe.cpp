#include "cli/describe.h"

#include <dlfcn.h>

#include <nlohmann/json.hpp>

#include "cli/version.h"

namespace halognn {
namespace {

// A launcher must come from the same installation.
std::string mpi_library() {
  Dl_info found{};
  return dladdr(dlsym(RTLD_DEFAULT, "MPI_Init"), &found) != 0 ? found.dli_fname : "";
}

nlohmann::ordered_json flag_json(const CLI::Option& option, const std::string& group) {
  return {{"type", option.get_expected_max() == 0 ? "" : option.get_type_name()},
          {"repeats", option.get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll},
          {"default", option.get_default_str()},
          {"help", summary_of(option.get_description())},
          {"details", details_of(option.get_description())},
          {"usage", usage_of(option)},
          {"group", group}};
}

}  // namespace

std::string description_of(const std::vector<Command>& commands) {
  nlohmann::ordered_json json{{"version", short_version()}, {"mpi_library", mpi_library()}};
  for (const Command& command : commands) {
    const CLI::App& parser = *command.parser;
    nlohmann::ordered_json about{{"help", summary_of(parser.get_description())},
                                 {"details", details_of(parser.get_description())},
                                 {"example", parser.get_footer()},
                                 {"arguments", nlohmann::ordered_json::object()}};
    for (const FlagGroup& group : groups_of(parser)) {
      for (const CLI::Option* flag : group.flags) {
        auto& list =
            flag->get_positional() ? about["arguments"] : json["commands"][name_of(parser)];
        list[flag->get_single_name()] = flag_json(*flag, group.heading);
      }
    }
    json["about"][name_of(parser)] = about;
  }
  return json.dump(2);
}

}  // namespace halognn
