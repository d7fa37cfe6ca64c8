// halognn import
#include "datasets/import.h"

#include "base/error.h"
#include "cli/command.h"
#include "cli/dataset_output.h"
#include "cli/import_config.h"
#include "datasets/input/not_data.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

// Beside the flags that a dataset keeps, this says that a configuration file declared its tables.
constexpr const char* declared_key = "declared tables";

struct ImportArguments {
  ImportOptions options;
  DatasetOutput output;
  std::filesystem::path model;
  std::optional<ImportConfig> config;

  [[nodiscard]] bool declares_tables() const { return config && config->declares_tables(); }
};

// Returns that import's flags.
FlagValues repeat_import_of(ImportArguments& arguments, CLI::App& parser) {
  const std::string run = arguments.model;
  const Model model = read_model_of(run);
  if (!model.import_flags) {
    throw InputError(
        "{} does not keep its import's flags, as its data was fetched, generated or imported by an "
        "earlier release; give them yourself, without --for-model",
        run);
  }
  FlagValues flags = *model.import_flags;
  if (flags.contains(declared_key) != arguments.declares_tables()) {
    throw InputError(
        "the data of {} was {}", run,
        arguments.declares_tables()
            ? "imported without [[nodes]] and [[edges]]; give the new files as it was given"
            : "declared in a configuration file; give --config one like it, with the new files");
  }
  if (flags.contains("--feature-columns") && arguments.options.source.empty() &&
      arguments.options.tables.nodes.empty()) {
    throw InputError("the model of {} reads the columns of a node table; give one with --nodes",
                     run);
  }
  flags.erase("--split");
  if (parser.count("--undirected") > 0) flags.erase("--add-inverses");
  if (parser.count("--add-inverses") > 0) flags.erase("--undirected");
  // Later labels may not show their task as the first did.
  flags["--task"] = {name_of(model.task)};
  ImportOptions& options = arguments.options;
  repeat_flags(flags, "", parser, options.tables);
  options.repeats_earlier = true;
  options.may_have_types = model.architecture.is_typed();
  options.earlier_sides = flags[options.may_have_types ? sides_key : id_sets_key];
  return flags;
}

// Adds the tables' own flags to `kept`.
void declare_tables(const ImportConfig& config, const FlagValues& earlier, ImportOptions& options,
                    FlagValues& kept) {
  const auto declared = std::make_shared<Declarations>(config.declarations(options, earlier, kept));
  kept[declared_key] = {};
  for (const DeclaredTable& table : declared->edges) {
    const std::string& column = table.options.tables.edge_label_column;
    if (column.empty() || std::exchange(options.tables.edge_label_column, column).empty()) continue;
    throw InputError("{}: a second table has edge labels; list their files in one table",
                     table.place);
  }
  options.declared = declared;
}

Inputs files_read(const ImportArguments& arguments) {
  const ImportOptions& options = arguments.options;
  Inputs inputs{options.source, model_path(arguments.model)};
  const auto add = [&](const TableOptions& tables) {
    inputs.push_back(tables.features);
    inputs.insert(inputs.end(), tables.edges.begin(), tables.edges.end());
    inputs.insert(inputs.end(), tables.nodes.begin(), tables.nodes.end());
  };
  add(options.tables);
  if (arguments.config) inputs.push_back(arguments.config->path());
  if (const auto& declared = options.declared) {
    for (const DeclaredTable& table : declared->nodes) add(table.options.tables);
    for (const DeclaredTable& table : declared->edges) add(table.options.tables);
  }
  // Import passes over a dataset that it wrote into one of its folders.
  if (is_stored_by_halognn(arguments.output.path))
    std::erase_if(inputs, [](const auto& input) { return std::filesystem::is_directory(input); });
  return inputs;
}

void run(ImportArguments& arguments, CLI::App& parser, Console& console) {
  ImportOptions& options = arguments.options;
  const FlagValues earlier =
      arguments.model.empty() ? FlagValues() : repeat_import_of(arguments, parser);
  FlagValues kept = flags_to_keep(parser);
  if (arguments.config && arguments.declares_tables()) {
    declare_tables(*arguments.config, earlier, options, kept);
  } else if (options.source.empty() && options.tables.edges.empty()) {
    throw InputError(
        "give a SOURCE, tables with --edges and --nodes, or a --config that declares them; see "
        "'halognn import --help'");
  }
  arguments.output.write(console, files_read(arguments), [&](const std::filesystem::path& scratch) {
    options.scratch_parent = scratch;
    Dataset dataset = import_dataset(options, console.notifier());
    kept.merge(flags_of(dataset));
    dataset.import_flags = std::move(kept);
    return dataset;
  });
}

}  // namespace

Command import_command(CLI::App& app) {
  const auto arguments = std::make_shared<ImportArguments>();
  CLI::App& parser = *app.add_subcommand("import", "Turn your graph into a dataset file");
  // CLI11 reads the flags in their order, and only then checks which of them need or exclude
  // others.
  parser
      .add_option_function<std::string>(
          "--config",
          [arguments, &parser](const std::string& path) {
            arguments->config.emplace(path, parser);
          },
          "A TOML file of these flags, and of tables with several types of node\n"
          "Flags on the command line override it, and its paths start at its own folder. A "
          "`[[nodes]]` or `[[edges]]` may hold the flags that concern one table, such as "
          "`categorical`. These may also stand at the top, for all tables: `time-column`, "
          "`decimal-mark`, `date-order`, `encoding`, `no-header`, `drop-dangling`, `unlabelled`, "
          "`labels-as-given` and `category-separator`.")
      ->type_name("PATH");
  arguments->output.add_flags(parser, arguments->options);
  parser
      .add_option("--for-model", arguments->model,
                  "Read newer files in the same way as this run's data\n"
                  "It repeats the flags of that import, except `--split`, and reads each column as "
                  "the same kind. Your own flags override them. Labels are optional.")
      ->type_name("RUN");
  add_import_flags(parser, arguments->options);
  parser.get_option("--add-inverses")->excludes("--undirected");
  finish_help(parser,
              "halognn import --nodes nodes.csv --edges edges.csv --split 0.6,0.2,0.2 --undirected "
              "-o data.h5",
              {"config", "output", "undirected", "split", "for-model", "task", "edges", "nodes",
               "label-column"});
  return {.parser = &parser, .run_alone = [arguments, &parser](Console& console) {
            run(*arguments, parser, console);
          }};
}

}  // namespace halognn
