// halognn import
#include "datasets/import.h"

#include "base/error.h"
#include "cli/command.h"
#include "cli/dataset_output.h"
#include "datasets/input/not_data.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

struct ImportArguments {
  ImportOptions options;
  DatasetOutput output;
  std::filesystem::path model;
};

// Those that say how files are read, and not which. The importer itself notes the features'
// columns.
FlagValues flags_to_keep(const CLI::App& parser) {
  static const std::set<std::string> others{
      "source",      "nodes",        "edges",       "features",        "output",
      "force",       "memory",       "for-model",   "feature-columns", "edge-feature-columns",
      "categorical", "date-columns", "split-index", "stall-timeout"};
  FlagValues flags;
  for (const CLI::Option* option : parser.get_options()) {
    if (option->count() > 0 && !others.contains(option->get_single_name()))
      flags["--" + option->get_single_name()] = option->results();
  }
  return flags;
}

void repeat_import_of(const std::filesystem::path& run, CLI::App& parser, ImportOptions& options) {
  const Model model = read_model(model_path(run));
  std::optional<FlagValues> flags = model.import_flags;
  if (!flags) {
    throw InputError(
        "{} does not keep its import's flags, as its data was fetched, generated or imported by an "
        "earlier release; give them yourself, without --for-model",
        run.string());
  }
  flags->erase("--split");
  // Later labels may not show their task as the first did.
  (*flags)["--task"] = {name_of(model.task)};
  options.tables.earlier_habits = (*flags)[habits_key];
  flags->erase(habits_key);
  for (const auto& [flag, values] : *flags) {
    CLI::Option* option = parser.get_option_no_throw(flag);
    if (option == nullptr || option->count() > 0 || values.empty()) continue;
    option->add_result(values)->run_callback();
    // A column's name may hold a comma, at which the parser would cut it.
    for (const auto& [own, columns] :
         {std::pair("--feature-columns", &options.tables.feature_columns),
          {"--edge-feature-columns", &options.tables.edge_feature_columns},
          {"--categorical", &options.tables.categorical_columns},
          {"--date-columns", &options.tables.date_columns}}) {
      if (flag == own) *columns = values;
    }
  }
  options.repeats_earlier = true;
  options.prefixes_ids = flags->contains(id_sets_key);
}

Inputs files_read(const ImportArguments& arguments) {
  const TableOptions& tables = arguments.options.tables;
  Inputs inputs{arguments.options.source, tables.features, model_path(arguments.model)};
  inputs.insert(inputs.end(), tables.edges.begin(), tables.edges.end());
  inputs.insert(inputs.end(), tables.nodes.begin(), tables.nodes.end());
  // Import passes over a dataset that it wrote into one of its folders.
  if (is_stored_by_halognn(arguments.output.path))
    std::erase_if(inputs, [](const auto& input) { return std::filesystem::is_directory(input); });
  return inputs;
}

void run(ImportArguments& arguments, CLI::App& parser, Console& console) {
  ImportOptions& options = arguments.options;
  if (!arguments.model.empty()) repeat_import_of(arguments.model, parser, options);
  const TableOptions& tables = options.tables;
  if (options.source.empty() && tables.edges.empty())
    throw InputError(
        "give a SOURCE, or tables with --edges and --nodes; see 'halognn import --help'");
  arguments.output.write(console, files_read(arguments), [&](const std::filesystem::path& scratch) {
    options.scratch_parent = scratch;
    Dataset dataset = import_dataset(options, console.notifier());
    FlagValues flags = flags_to_keep(parser);
    flags.merge(dataset.import_flags.value_or(FlagValues{}));
    dataset.import_flags = std::move(flags);
    return dataset;
  });
}

void add_tables(CLI::App& parser, CLI::Option* source, TableOptions& tables) {
  const auto add = [&](const char* flag, auto& value, const char* help) {
    return parser.add_option(flag, value, help)->group("Tables");
  };
  const auto add_list = [&](const char* flag, std::vector<std::string>& names, const char* help) {
    return add(flag, names, help)->take_all()->delimiter(',')->allow_extra_args(false);
  };
  CLI::Option* edges = add("--edges", tables.edges, "The edge table: files, or a folder of shards")
                           ->take_all()
                           ->excludes(source);
  CLI::Option* nodes =
      add("--nodes", tables.nodes, "The node table, likewise")->take_all()->needs(edges);
  add("--features", tables.features, "A .npy or SciPy .npz file, a row a node")->needs(edges);
  add("--source-column", tables.source_column, "Default: source, src, from")->needs(edges);
  add("--target-column", tables.target_column, "Default: target, dst, dest, to")->needs(edges);
  add("--weight-column", tables.weight_column, "Default: weight")->needs(edges);
  add("--type-column", tables.type_column, "Default: type, edge_type, relation")->needs(edges);
  add_list("--edge-feature-columns", tables.edge_feature_columns, "A,B or 'e*', for --model edge")
      ->needs(edges);
  add("--edge-label-column", tables.edge_label_column, "Learn this class or number of each edge")
      ->needs(edges);
  add("--id-column", tables.id_column, "Default: id, node_id, node")->needs(nodes);
  add_list("--label-column", tables.label_columns,
           "Default: label, class. Several hold 0 or 1 each, or targets")
      ->needs(nodes);
  add("--label-separator", tables.label_separator, "Makes a cell such as a;b several labels")
      ->needs(nodes);
  add("--split-column", tables.split_column, "Default: split")->needs(edges);
  add_list("--feature-columns", tables.feature_columns, "A,B or 'f*'. Default: all that are data")
      ->needs(nodes);
  add_list("--categorical", tables.categorical_columns, "Columns with a feature for each value")
      ->needs(edges);
  add_list("--date-columns", tables.date_columns, "Columns of dates, such as 20240131")
      ->needs(edges);
  add_setting(parser, {"decimal-mark", field::choice(tables.decimal_mark, decimal_mark_names),
                       "Settles numbers such as 1,234"})
      ->group("Tables")
      ->needs(edges);
  add_setting(parser, {"date-order", field::choice(tables.date_order, date_order_names),
                       "Settles dates such as 01/02/2024"})
      ->group("Tables")
      ->needs(edges);
  add_list("--ignore-columns", tables.ignored_columns, "Columns of either table to leave out")
      ->needs(edges);
}

}  // namespace

Command import_command(CLI::App& app) {
  const auto arguments = std::make_shared<ImportArguments>();
  ImportOptions& options = arguments->options;
  CLI::App& parser = *app.add_subcommand("import", "Turn your graph into a dataset file");
  add_example(parser,
              "halognn import --nodes nodes.csv --edges edges.csv --split 0.6,0.2,0.2 --undirected "
              "-o data.h5");
  CLI::Option* source = parser.add_option(
      "source", options.source,
      "NumPy arrays, an edge list, or OGB, Reddit, GraphSAINT, LINQS, .nt, .mtx or .graph data");
  arguments->output.add_flags(parser, options);
  parser.add_option("--for-model", arguments->model, "Read the files as this run's data was read");
  const auto set_task = [&options](const std::string& text) {
    field::choice(options.labels.task.emplace(), task_names).read(text);
  };
  add_setting(parser, {"task",
                       {field::choices_text({task_names.begin(), task_names.end()}), set_task},
                       "What is to be learnt (default: as the labels show)"});
  parser.add_option("--link-type", options.link_type, "The type of edge that --task links learns");
  parser
      .add_flag("--add-inverses", options.add_inverses,
                "Add each edge's reverse under a type of its own, for --model rgcn")
      ->excludes("--undirected");
  parser.add_flag("--drop-dangling", options.drop_dangling, "Leave out edges to unknown nodes");
  parser.add_flag("--drop-weights", options.drop_weights, "Leave out the edges' weights");
  add_setting(parser, {"split-index", field::whole(options.split_index, 0, max_classes),
                       "Which of a file's several splits, from 0"})
      ->needs(source);
  add_setting(parser, {"random-features", field::whole(options.random_features, 1, max_features),
                       "Give each node this many"});
  parser
      .add_option(
          "--unlabelled", options.labels.unlabelled,
          "A label that means none, or '' if every one in doubt is a class; may be repeated")
      ->take_all()
      ->allow_extra_args(false);
  parser.add_flag("--labels-as-given", options.labels.as_given,
                  "Accept classes that look like amounts, lists or misspellings");
  parser.add_option("--encoding", options.encoding, "Of text without a byte order mark")
      ->capture_default_str();
  parser.add_flag("--no-header", options.no_header, "The first row is data; columns are 1, 2, ...");
  parser
      .add_option("--ignore-files", options.ignored_files, "Files or arrays of SOURCE to leave out")
      ->take_all()
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs(source);
  add_tables(parser, source, options.tables);
  return {.parser = &parser, .run_alone = [arguments, &parser](Console& console) {
            run(*arguments, parser, console);
          }};
}

}  // namespace halognn
