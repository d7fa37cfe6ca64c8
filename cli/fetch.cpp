// halognn fetch
#include "datasets/fetch/fetch.h"

#include <fmt/ranges.h>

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
  CLI::App& parser = *app.add_subcommand(
      "fetch",
      "Download a public dataset and import it\n"
      "The real addresses have not been tried, since the tests use a local server. A broken "
      "download resumes. If a proxy has its own certificate authority, name that in "
      "`SSL_CERT_FILE`, `SSL_CERT_DIR` or `CURL_CA_BUNDLE`.");
  std::vector<std::string> names;
  for (const CatalogueEntry& entry : catalogue()) names.emplace_back(entry.name);
  parser
      .add_option(
          "name", options.name,
          fmt::format(
              "One of {}\n"
              "`cora` and `citeseer` are from Shchur et al. 2018, and `pubmed` from Namata et al. "
              "2012. They have no split, so one is drawn, and scores do not compare with "
              "Planetoid's. `reddit` is from Hamilton et al. 2017, and `ogbn-*` from Hu et al. "
              "2020. Give `--undirected` for the citation graphs. `proteins` (Azad et al. 2018) "
              "gets random features and classes as in DistGNN, so it only measures speed.",
              fmt::join(names, ", ")))
      ->required()
      ->transform(CLI::IsMember(names, CLI::ignore_case));
  arguments->output.add_flags(parser, options.import);
  parser
      .add_option("--cache", options.cache,
                  "The folder in which downloads stay (default: ~/.cache/halognn)\n"
                  "`HALOGNN_CACHE` or `XDG_CACHE_HOME` also sets it. On a machine without a "
                  "network, put the file there yourself, as `NAME/FILE`.")
      ->type_name("PATH")
      ->envname("HALOGNN_CACHE");
  parser
      .add_option("--mirror", options.mirror,
                  "Another address, which has the files under their own names\n`HALOGNN_MIRROR` "
                  "also sets it.")
      ->envname("HALOGNN_MIRROR");
  parser.add_flag("--any-size", options.any_size,
                  "Accept other node and edge counts than the known ones");
  finish_help(parser, "halognn fetch ogbn-arxiv --undirected -o arxiv.h5",
              {"output", "undirected"});
  return {.parser = &parser,
          .run_alone = [arguments](Console& console) { run(*arguments, console); }};
}

}  // namespace halognn
