// halognn info
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/model_report.h"
#include "cli/reports.h"
#include "graph/dataset_file.h"
#include "graph/shard_file.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

struct InfoArguments {
  std::filesystem::path path;
  bool json = false;
};

void run(const InfoArguments& arguments, Console& console) {
  const std::filesystem::path& path = arguments.path;
  if (const std::filesystem::path file = model_path(path);
      file.extension() == ".safetensors" &&
      (file == path || std::filesystem::exists(file) || is_unfinished_run(path))) {
    const Model model = read_model_of(path);
    return console.result(arguments.json ? to_json(model).dump(2) + '\n' : to_text(model));
  }
  if (!std::filesystem::is_directory(path) && !is_shard_name(path)) {
    const DatasetSummary dataset = DatasetFile(path).summary();
    if (arguments.json) return console.result(to_json(dataset).dump(2) + '\n');
    console.result(to_text(dataset));
    for (const std::string& advice : advice_on(dataset)) console.note(advice);
    return;
  }
  const ShardHeader header = read_shard_header(is_shard_name(path) ? path : shard_path(path, 0));
  for (Count part = 0; part < header.parts && !is_shard_name(path); ++part) {
    require_same_partition(path, part, read_shard_header(shard_path(path, part)),
                           header.partition_fingerprint, header.parts);
  }
  nlohmann::ordered_json json = to_json(header.dataset);
  json["parts"] = header.parts;
  json["method"] = header.method;
  console.result(arguments.json
                     ? json.dump(2) + '\n'
                     : fmt::format("{}parts    {:>12}\nmethod   {:>12}\n", to_text(header.dataset),
                                   header.parts, header.method));
}

}  // namespace

Command info_command(CLI::App& app) {
  const auto arguments = std::make_shared<InfoArguments>();
  CLI::App& parser = *app.add_subcommand(
      "info",
      "Describe a dataset, a folder of shards or a run's model\n"
      "An undirected edge counts twice. `isolated` counts the nodes without an edge to or from "
      "another. `loops`, `repeats` and `one_way` count the edges that end at their own source, "
      "that equal an earlier one, and that have no reverse.");
  parser.add_option("path", arguments->path, "A dataset, a folder of shards or a run")->required();
  parser.add_flag("--json", arguments->json, "Print JSON");
  finish_help(parser, "halognn info data.h5 --json");
  return {.parser = &parser,
          .run_alone = [arguments](Console& console) { run(*arguments, console); }};
}

}  // namespace halognn
