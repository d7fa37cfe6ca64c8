// halognn example
#include <fmt/format.h>

#include "base/error.h"
#include "base/files/pending_output.h"
#include "cli/command.h"
#include "datasets/example_shop.h"

namespace halognn {
namespace {

void write_example(const std::filesystem::path& folder, Console& console) {
  // There is no --force, since users go on to keep their own work in the folder.
  if (std::filesystem::exists(folder) && !std::filesystem::is_empty(folder))
    throw InputError("{} already exists; name a new folder with -o", folder.string());
  PendingOutput output(folder, PendingOutput::Kind::folder, false, {});
  std::string report;
  for (const auto& [name, text] : example_shop()) {
    OutputFile(output.path() / name).write(text);
    report += fmt::format("wrote {:>5} rows to {}\n", std::ranges::count(text, '\n') - 1,
                          (folder / name).string());
  }
  output.commit();
  console.result(report);
}

}  // namespace

Command example_command(CLI::App& app) {
  const auto folder = std::make_shared<std::filesystem::path>("shop");
  CLI::App& parser = *app.add_subcommand(
      "example", "Write the tables of a made-up shop, which the manual's guides use");
  parser.add_option("-o,--output", *folder, "The new folder to write")
      ->type_name("PATH")
      ->default_str(folder->string());
  finish_help(parser, "halognn example -o shop", {"output"});
  return {.parser = &parser,
          .run_alone = [folder](Console& console) { write_example(*folder, console); }};
}

}  // namespace halognn
