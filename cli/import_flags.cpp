#include "cli/import_flags.h"

#include "cli/flags.h"

namespace halognn {
namespace {

void add_tables(CLI::App& parser, CLI::Option* source, TableOptions& tables) {
  const auto add = [&](const char* flag, auto& value, const char* help) {
    return parser.add_option(flag, value, help)->group(table_group);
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
  add("--time-column", tables.time_column,
      "Makes --split go by these dates or numbers, oldest first")
      ->excludes(source);
  add_list("--feature-columns", tables.feature_columns, "A,B or 'f*'. Default: all that are data")
      ->needs(nodes);
  add_list("--categorical", tables.categorical_columns, "Columns with a feature for each value")
      ->needs(edges);
  add_list("--date-columns", tables.date_columns, "Columns of dates, such as 20240131")
      ->needs(edges);
  add_setting(parser, {"decimal-mark", field::choice(tables.decimal_mark, decimal_mark_names),
                       "Settles numbers such as 1,234"})
      ->group(table_group)
      ->excludes(source);
  add_setting(parser, {"date-order", field::choice(tables.date_order, date_order_names),
                       "Settles dates such as 01/02/2024"})
      ->group(table_group)
      ->excludes(source);
  add_list("--ignore-columns", tables.ignored_columns, "Columns of either table to leave out")
      ->needs(edges);
}

}  // namespace

void add_import_flags(CLI::App& parser, ImportOptions& options) {
  CLI::Option* source = parser.add_option(
      "source", options.source,
      "NumPy arrays, an edge list, or OGB, Reddit, GraphSAINT, LINQS, .nt, .mtx or .graph data");
  const auto set_task = [&options](const std::string& text) {
    field::choice(options.labels.task.emplace(), task_names).read(text);
  };
  add_setting(parser, {"task",
                       {field::choices_text({task_names.begin(), task_names.end()}), set_task},
                       "What is to be learnt (default: as the labels show)"});
  parser.add_option("--link-type", options.link_type, "The type of edge that --task links learns");
  parser.add_flag("--add-inverses", options.add_inverses,
                  "Add each edge's reverse under a type of its own, for --model rgcn");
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
}

void give_flag(CLI::Option& option, const std::vector<std::string>& values) {
  option.delimiter('\0')->add_result(values)->run_callback();
}

FlagValues flags_to_keep(const CLI::App& parser) {
  static const std::set<std::string> others{
      "source",      "nodes",        "edges",       "features",        "output",
      "force",       "memory",       "for-model",   "feature-columns", "edge-feature-columns",
      "categorical", "date-columns", "split-index", "stall-timeout",   "config"};
  FlagValues flags;
  for (const CLI::Option* option : parser.get_options()) {
    if (option->count() > 0 && !others.contains(option->get_single_name()))
      flags["--" + option->get_single_name()] = option->results();
  }
  return flags;
}

void repeat_flags(const FlagValues& earlier, const std::string& prefix, CLI::App& parser,
                  TableOptions& tables) {
  const auto lists = [&](const char* flag, const std::string& name) {
    const auto found = earlier.find(prefix + flag);
    return found != earlier.end() && std::ranges::count(found->second, name) > 0;
  };
  for (auto entry = earlier.lower_bound(prefix);
       entry != earlier.end() && entry->first.starts_with(prefix); ++entry) {
    const std::string flag = entry->first.substr(prefix.size());
    const std::vector<std::string>& values = entry->second;
    if (flag == habits_key) tables.earlier_habits = values;
    if (flag.ends_with("feature-columns")) {
      std::ranges::copy_if(values, std::back_inserter(tables.earlier_numbers),
                           [&](const auto& name) {
                             return !lists("--categorical", name) && !lists("--date-columns", name);
                           });
    }
    CLI::Option* option = flag.starts_with("--") ? parser.get_option_no_throw(flag) : nullptr;
    if (option == nullptr || values.empty()) continue;
    // The columns that were found to be of a kind join those that the user names.
    const bool is_a_kind = flag == "--categorical" || flag == "--date-columns";
    if (option->count() == 0 || (is_a_kind && !prefix.empty())) give_flag(*option, values);
  }
}

}  // namespace halognn
