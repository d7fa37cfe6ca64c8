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

nlohmann::ordered_json flag_json(const CLI::Option& option) {
  return {{"type", option.get_expected_max() == 0 ? "" : option.get_type_name()},
          {"repeats", option.get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll},
          {"default", option.get_default_str()},
          {"help", option.get_description()}};
}

}  // namespace

std::string description_of(const std::vector<Command>& commands) {
  nlohmann::ordered_json json{{"version", short_version()}, {"mpi_library", mpi_library()}};
  for (const Command& command : commands) {
    const CLI::App& parser = *command.parser;
    const CLI::App& parent = *parser.get_parent();
    const std::string group = parent.get_parent() != nullptr ? parent.get_name() + ' ' : "";
    for (const CLI::Option* option : parser.get_options()) {
      if (option->get_positional() || option == parser.get_help_ptr()) continue;
      json["commands"][group + parser.get_name()][option->get_single_name()] = flag_json(*option);
    }
  }
  return json.dump(2);
}

}  // namespace halognn
