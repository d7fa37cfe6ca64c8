// halognn import
#include "datasets/import.h"

#include "base/error.h"
#include "base/pending_output.h"
#include "cli/command.h"
#include "cli/reports.h"
#include "graph/dataset_file.h"

namespace halognn {
namespace {

struct ImportArguments {
  std::filesystem::path source;
  std::filesystem::path output;
  bool undirected = false;
  bool replace = false;
};

void run(const ImportArguments& arguments, Console& console) {
  std::error_code absent;
  if (std::filesystem::equivalent(arguments.source, arguments.output, absent)) {
    throw InputError("{} is the input; choose another output name", arguments.output.string());
  }
  PendingOutput output(arguments.output, PendingOutput::Kind::file, arguments.replace);
  const DatasetSummary summary = write_dataset(
      output.path(), import_dataset(arguments.source, arguments.undirected, console.notifier()));
  output.commit();
  console.result(to_text(summary));
}

}  // namespace

Command import_command(CLI::App& app) {
  const auto arguments = std::make_shared<ImportArguments>();
  CLI::App& parser = *app.add_subcommand("import", "Turn your graph into a dataset file");
  parser
      .add_option("source", arguments->source,
                  "A folder of .npy files, an .npz file, or an edge list (plain or .gz)")
      ->required();
  add_output(parser, arguments->output, arguments->replace,
             "The dataset to write, such as data.h5");
  parser.add_flag("--undirected", arguments->undirected,
                  "Add each edge's reverse and merge repeats");
  return {.parser = &parser,
          .run_alone = [arguments](Console& console) { run(*arguments, console); }};
}

}  // namespace halognn
