// halognn generate
#include <optional>

#include "base/files/pending_output.h"
#include "base/memory/budget.h"
#include "cli/command.h"
#include "cli/reports.h"
#include "datasets/generator.h"
#include "graph/dataset_file.h"

namespace halognn {
namespace {

constexpr Count largest_count = Count{1} << 48;

struct GenerateArguments {
  std::string like;
  double scale = 1;
  std::optional<Count> nodes;
  std::optional<Count> edges;
  std::optional<Count> features;
  std::optional<Count> classes;
  std::optional<Count> edge_types;
  std::uint64_t seed = 0;
  std::filesystem::path output;
  bool replace = false;
  std::optional<Count> memory_bytes;
};

GraphShape shape_for(const GenerateArguments& arguments) {
  GraphShape shape = arguments.like.empty() ? GraphShape{} : known_shapes().at(arguments.like);
  shape = scaled(shape, arguments.nodes ? ratio(*arguments.nodes, shape.nodes) : arguments.scale);
  shape.edges = arguments.edges.value_or(shape.edges);
  shape.features = arguments.features.value_or(shape.features);
  shape.classes = arguments.classes.value_or(shape.classes);
  shape.edge_types = arguments.edge_types.value_or(shape.edge_types);
  return shape;
}

void run(const GenerateArguments& arguments, Console& console) {
  PendingOutput output(arguments.output, PendingOutput::Kind::file, arguments.replace, {});
  const MemoryBudget budget(arguments.memory_bytes, output.path().parent_path());
  const DatasetSummary summary =
      write_dataset(output.path(), generate_dataset(shape_for(arguments), arguments.seed));
  output.commit();
  console.result(to_text(summary));
}

}  // namespace

Command generate_command(CLI::App& app) {
  const auto arguments = std::make_shared<GenerateArguments>();
  CLI::App& parser = *app.add_subcommand("generate",
                                         "Make a synthetic dataset of any size, for timing\n"
                                         "The graph is undirected, with log-normal degrees and "
                                         "shuffled ids. Its nodes form communities, which "
                                         "form classes. Features are a class's centre under heavy "
                                         "noise, and a tenth of the labels are random.");
  add_output(parser, arguments->output, arguments->replace,
             "The dataset to write, such as data.h5");
  std::vector<std::string> names;
  for (const auto& [name, shape] : known_shapes()) names.push_back(name);
  add_setting(parser, {"like", field::one_of(arguments->like, names),
                       "Take the sizes of this public dataset (default: 10,000 nodes)"});
  CLI::Option* scale = add_setting(parser, {"scale", field::number(arguments->scale, above_zero),
                                            "Multiply nodes and edges by this"});
  add_setting(parser, {"nodes", field::whole(arguments->nodes, 1, largest_count),
                       "How many nodes, at the same mean degree"})
      ->excludes(scale);
  add_settings(
      parser,
      {{"edges", field::whole(arguments->edges, 0, largest_count),
        "How many edges, counting both directions\nThe graph may fall short by a thousandth, or by "
        "more if it is very dense."},
       {"features", field::whole(arguments->features, 1, max_features), "How many features"},
       {"classes", field::whole(arguments->classes, 2, max_classes), "How many classes"},
       {"edge-types", field::whole(arguments->edge_types, 0, max_edge_types),
        "Give each edge one of this many types, at random"}});
  add_memory(parser, arguments->memory_bytes);
  add_seed(parser, arguments->seed, "The same seed gives the same graph");
  finish_help(parser, "halognn generate --like products --scale 0.1 -o data.h5",
              {"output", "like", "scale"});
  return {.parser = &parser,
          .run_alone = [arguments](Console& console) { run(*arguments, console); }};
}

}  // namespace halognn
