// halognn fetch
#include "datasets/fetch/fetch.h"

#include "base/byte_size.h"
#include "base/stopwatch.h"
#include "cli/dataset_output.h"
#include "datasets/fetch/catalogue.h"

namespace halognn {
namespace {

struct FetchArguments {
  FetchOptions options;
  DatasetOutput output;
};

void run(FetchArguments& arguments, Console& console) {
  const double pause_seconds = console.has_status() ? 0.1 : 10;
  Stopwatch since_shown;
  const auto show = [&](Count done, Count total) {
    if (since_shown.seconds() < pause_seconds && done != total) return;
    since_shown = {};
    std::string line = "downloaded " + format_bytes(done);
    if (total > 0) line += fmt::format(" of {} ({}%)", format_bytes(total), 100 * done / total);
    console.has_status() ? console.status(line) : console.note(line);
  };
  arguments.output.write(console, {cached_file(arguments.options)},
                         [&](const std::filesystem::path& scratch) {
                           arguments.options.import.scratch_parent = scratch;
                           return fetch_dataset(arguments.options, show, console.notifier());
                         });
}

}  // namespace

Command fetch_command(CLI::App& app) {
  const auto arguments = std::make_shared<FetchArguments>();
  FetchOptions& options = arguments->options;
  CLI::App& parser = *app.add_subcommand("fetch", "Download a public dataset and import it");
  add_example(parser, "halognn fetch ogbn-arxiv --undirected -o arxiv.h5");
  std::vector<std::string> names;
  for (const CatalogueEntry& entry : catalogue()) names.emplace_back(entry.name);
  parser.add_option("name", options.name, "The dataset")
      ->required()
      ->transform(CLI::IsMember(names, CLI::ignore_case));
  arguments->output.add_flags(parser, options.import);
  parser.add_option("--cache", options.cache, "Where downloads stay (default: ~/.cache/halognn)")
      ->envname("HALOGNN_CACHE");
  parser
      .add_option("--mirror", options.mirror, "An address that has the files under their own names")
      ->envname("HALOGNN_MIRROR");
  parser.add_flag("--any-size", options.any_size,
                  "Accept other node and edge counts than the known ones");
  return {.parser = &parser,
          .run_alone = [arguments](Console& console) { run(*arguments, console); }};
}

}  // namespace halognn
