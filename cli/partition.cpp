// halognn partition
#include "partition/partition.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/stopwatch.h"
#include "cli/command.h"
#include "cli/reports.h"
#include "datasets/given_owners.h"

namespace halognn {
namespace {

struct PartitionArguments {
  std::filesystem::path dataset;
  std::filesystem::path output;
  std::filesystem::path owners;
  PartitionOptions options;
  bool replace = false;
  bool json = false;
};

void run(const PartitionArguments& arguments, Console& console) {
  const Stopwatch clock;
  const DatasetFile dataset(arguments.dataset);
  PartitionOptions options = arguments.options;
  if (options.coarsen != Coarsen::when_large &&
      (options.method != "cover" || !arguments.owners.empty()))
    throw InputError(
        "--coarsen is for METIS, which libra and --assignment do not use; leave it out");
  if (!arguments.owners.empty()) {
    if (options.method != "cover")
      throw InputError("libra chooses its own owners; leave out --method or --assignment");
    options.owners =
        read_owners(arguments.owners, dataset.summary().nodes, options.parts, console.notifier());
  }
  const PartitionReport report =
      write_partition(dataset, options, arguments.output, arguments.replace, console.notifier());
  if (!arguments.json) return console.result(to_text(report));
  nlohmann::ordered_json json = to_json(report);
  json["seconds"] = clock.seconds();
  console.result(json.dump(2) + '\n');
}

}  // namespace

Command partition_command(CLI::App& app) {
  const auto arguments = std::make_shared<PartitionArguments>();
  CLI::App& parser = *app.add_subcommand("partition", "Cut a dataset into one shard for each rank");
  add_example(parser, "halognn partition data.h5 --parts 4 -o parts");
  parser.add_option("dataset", arguments->dataset, "A dataset file")->required();
  add_output(parser, arguments->output, arguments->replace, "The folder of shards to write");
  const CLI::Option* parts =
      add_setting(parser, {"parts", field::whole(arguments->options.parts, 1, max_parts),
                           "How many shards"})
          ->default_str("");
  const auto read_capacities = [&options = arguments->options](const std::string& list) {
    options.capacities = numbers_in(list, above_zero);
  };
  add_list_setting(parser, {"capacities",
                            {"FLOAT,...", read_capacities},
                            "Relative sizes of the shards, such as 8,1,1"});
  parser.callback([parts, &options = arguments->options] {
    if (parts->count() > 0) return;
    if (options.capacities.empty()) throw CLI::RequiredError("--parts or --capacities");
    options.parts = std::ssize(options.capacities);
  });
  add_setting(parser, {"method", field::one_of(arguments->options.method, partition_methods()),
                       "cover sends fewer rows; libra is DistGNN's"});
  parser.add_option("--assignment", arguments->owners,
                    "Each node's part, from another tool: text or .npy");
  add_setting(parser, {"coarsen", field::choice(arguments->options.coarsen, coarsen_names),
                       "Whether cover shrinks the graph for METIS; auto does if it is large"});
  add_memory(parser, arguments->options.memory_bytes);
  add_seed(parser, arguments->options.seed, "The same seed gives the same shards");
  parser.add_flag("--json", arguments->json, "Print the report as JSON");
  return {.parser = &parser,
          .run_alone = [arguments](Console& console) { run(*arguments, console); }};
}

}  // namespace halognn
