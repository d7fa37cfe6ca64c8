// halognn partition
#include "partition/partition.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/stopwatch.h"
#include "cli/command.h"
#include "cli/reports.h"
#include "comm/mpi/thread_count.h"
#include "datasets/given_owners.h"

namespace halognn {
namespace {

struct PartitionArguments {
  std::filesystem::path dataset;
  std::filesystem::path output;
  std::filesystem::path owners;
  PartitionOptions options;
  std::optional<Count> parts;
  int threads = 0;
  bool replace = false;
  bool json = false;
};

// Collective. Only the root reads the owners.
PartitionOptions options_of(const PartitionArguments& arguments, Communicator& ranks,
                            const Notify& notify) {
  PartitionOptions options = arguments.options;
  ranks.together([&] {
    if (options.coarsen != Coarsen::when_large &&
        (options.method != "cover" || !arguments.owners.empty()))
      throw InputError(
          "--coarsen is for METIS, which libra and --assignment do not use; leave it out");
    if (arguments.owners.empty()) return;
    if (options.method != "cover")
      throw InputError("libra chooses its own owners; leave out --method or --assignment");
    if (!ranks.is_root()) return;
    options.owners =
        read_owners({{arguments.owners},
                     arguments.parts,
                     max_parts,
                     std::filesystem::absolute(arguments.output / "..").lexically_normal()},
                    DatasetFile(arguments.dataset), notify);
  });
  options.owners = ranks.broadcast(std::move(options.owners));
  options.parts = arguments.parts ? *arguments.parts : std::ranges::max(options.owners) + 1;
  const std::string own =
      fmt::format("{} {} {} {} {}", options.parts, options.method, options.seed,
                  fmt::join(options.capacities, ","), static_cast<int>(options.coarsen));
  const bool differs = ranks.broadcast(own) != own;
  ranks.together([&] {
    if (differs) throw InputError("its flags differ from those of rank 0; give all ranks the same");
  });
  return options;
}

void run(const PartitionArguments& arguments, Console& console, Communicator& ranks) {
  const Stopwatch clock;
  const ThreadChoice threads = start_threads(ranks, arguments.threads);
  if (!threads.warning.empty()) console.note("warning: " + threads.warning);
  const PartitionReport report =
      write_partition(ranks, arguments.dataset, options_of(arguments, ranks, console.notifier()),
                      arguments.output, arguments.replace, console.notifier());
  if (!ranks.is_root()) return;
  if (!arguments.json) return console.result(to_text(report));
  nlohmann::ordered_json json = to_json(report);
  json["seconds"] = clock.seconds();
  console.result(json.dump(2) + '\n');
}

void add_size_flags(CLI::App& parser, PartitionArguments& arguments) {
  const CLI::Option* parts =
      add_setting(parser, {"parts", field::whole(arguments.options.parts, 1, max_parts),
                           "How many shards, up to 4,096"})
          ->default_str("");
  const auto read_capacities = [&options = arguments.options](const std::string& list) {
    options.capacities = numbers_in(list, above_zero);
  };
  add_list_setting(parser,
                   {"capacities",
                    {"FLOAT,...", read_capacities},
                    "Relative sizes of the shards, such as 8,1,1, for ranks of unequal speed\n"
                    "They may differ by at most a factor of 10,000. Nodes follow them closely, but "
                    "edges may not, since only the edges between shards can move."});
  parser.callback([parts, &given = arguments] {
    if (!given.options.capacities.empty()) given.parts = std::ssize(given.options.capacities);
    if (parts->count() > 0) given.parts = given.options.parts;
    if (!given.parts && given.owners.empty())
      throw CLI::RequiredError("--parts or --capacities, or else --assignment,");
  });
}

}  // namespace

Command partition_command(CLI::App& app) {
  const auto arguments = std::make_shared<PartitionArguments>();
  CLI::App& parser = *app.add_subcommand(
      "partition",
      "Cut a dataset into one shard for each rank\n"
      "Under `mpirun` the ranks share the work, and give the same shards as one process does. If "
      "one of them cannot reach the dataset and the output, rank 0 works alone.");
  parser.add_option("dataset", arguments->dataset, "A dataset file")->required();
  add_output(parser, arguments->output, arguments->replace, "The folder of shards to write");
  add_size_flags(parser, *arguments);
  add_setting(parser,
              {"method", field::one_of(arguments->options.method, partition_methods()),
               "cover sends fewer rows between ranks; libra is DistGNN's method\n"
               "`cover` keeps each shard within 1.05 times the mean number of nodes, and aims at "
               "1.14 times the mean number of edges. `libra` stops filling a shard at 1.03 times "
               "the mean, runs on rank 0 alone, and needs two rounds of messages for each sum."});
  parser
      .add_option(
          "--assignment", arguments->owners,
          "Each node's shard, as another tool chose it\n"
          "This is a table with the columns `id` and `part`, and with types of node also `type`. "
          "Parts count from 0. It may instead hold just the parts in the dataset's order, as a "
          "`.npy` array or as METIS writes them. They are neither refined nor rebalanced.")
      ->type_name("PATH");
  add_setting(parser, {"coarsen", field::choice(arguments->options.coarsen, coarsen_names),
                       "Whether cover shrinks the graph before METIS cuts it\n"
                       "METIS is serial, takes 50 to 70 bytes an edge, and indexes only 2^31. "
                       "`auto` shrinks a graph of over 8 million nodes and edges together."});
  add_setting(parser, threads_setting(arguments->threads));
  add_memory(parser, arguments->options.memory_bytes);
  add_seed(parser, arguments->options.seed, "The same seed gives the same shards");
  parser.add_flag("--json", arguments->json,
                  "Print the report as JSON\n"
                  "`rows_per_exchange` counts the rows that all shards send for one sum. "
                  "`replication_factor` is the mean number of shards that hold a node. An "
                  "`imbalance` is the fullest shard over its share.");
  finish_help(parser, "halognn partition data.h5 --parts 4 -o parts", {"output", "parts"});
  return {.parser = &parser, .run_on_ranks = [arguments](Console& console, Communicator& ranks) {
            run(*arguments, console, ranks);
          }};
}

}  // namespace halognn
