#include "cli/import_flags.h"

#include "cli/flags.h"

namespace halognn {
namespace {

// Adds flags under one heading of the help.
struct FlagList {
  CLI::App* parser;
  const char* heading;

  CLI::Option* value(const char* flag, const char* type, auto& variable, const char* help) const {
    return parser->add_option(flag, variable, help)->type_name(type)->group(heading);
  }
  // Commas part its values, and it may be repeated.
  CLI::Option* list(const char* flag, std::vector<std::string>& names, const char* help) const {
    return value(flag, "NAME,...", names, help)
        ->take_all()
        ->delimiter(',')
        ->allow_extra_args(false);
  }
  CLI::Option* on_off(const char* flag, bool& variable, const char* help) const {
    return parser->add_flag(flag, variable, help)->group(heading);
  }
  CLI::Option* setting(const Setting& row) const {
    return add_setting(*parser, row)->group(heading);
  }
};

void add_file_flags(CLI::App& parser, ImportOptions& options) {
  const FlagList add{&parser, "Files"};
  CLI::Option* source = add.value("source", "PATH", options.source,
                                  "In place of tables: NumPy arrays, an edge list, or OGB, Reddit, "
                                  "GraphSAINT, LINQS, .nt, .mtx or .graph data");
  add.value("--edges", "PATH", options.tables.edges,
            "The table of edges: one or more files, or a folder or archive of them\n"
            "The files may order their columns differently. One without a header takes the first "
            "file's, or that of a file such as `NAME_header.csv`. A folder named `KEY=VALUE`, as "
            "Spark writes, gives its files a column. Folders may be three deep.")
      ->take_all()
      ->excludes(source);
  add.value("--nodes", "PATH", options.tables.nodes,
            "The table of nodes, given in the same way\n"
            "Without it, the nodes are the ids that the edges name.")
      ->take_all()
      ->needs("--edges");
  add.value("--encoding", "TEXT", options.encoding,
            "The encoding of text that has no byte order mark, such as windows-1252\n"
            "It is never guessed.")
      ->capture_default_str();
  add.on_off("--no-header", options.no_header,
             "The first row is data, and the columns are named 1, 2 and so on\n"
             "Columns may be given by number under a header too.");
  add.list("--ignore-files", options.ignored_files,
           "Files, folders or arrays of SOURCE to leave out\n"
           "Any other is used or refused, unless it is plainly no data, such as a README or "
           "`_SUCCESS`. Names may have wildcards.")
      ->needs(source);
}

void add_label_flags(CLI::App& parser, ImportOptions& options) {
  const FlagList add{&parser, "What to learn"};
  TableOptions& tables = options.tables;
  const auto set_task = [&options](const std::string& text) {
    field::choice(options.labels.task.emplace(), task_names).read(text);
  };
  add.setting(
      {"task",
       {field::choices_text({task_names.begin(), task_names.end()}), set_task},
       "What is to be learnt (default: as the labels show)\n"
       "Names and a few whole numbers, such as stars from 1 to 5, are classes. Numbers that "
       "mostly have fractions are a regression. Numbers that could be either, such as counts "
       "or years, are refused until this flag settles it. Links always need it."});
  add.list("--label-column", tables.label_columns,
           "The node table's column of classes or numbers to learn\n"
           "By default it is the one named `label`, `class`, `target`, `:LABEL` or `~label`. "
           "Several columns are several targets, or several labels that are each 0 or 1.")
      ->needs("--nodes");
  add.value("--label-separator", "TEXT", tables.label_separator,
            "Makes a cell such as a;b several labels\n"
            "Write `[]` for a node that has none of them, since an empty cell means unknown.")
      ->needs("--nodes");
  add.value("--edge-label-column", "NAME", tables.edge_label_column,
            "Learn this class or number of each edge\n"
            "Import holds these labels in memory, and training keeps several rows for each.")
      ->needs("--edges");
  add.value("--link-type", "NAME", options.link_type,
            "The type of edge whose links are to be learnt\n"
            "Edges of other types stay, unless they mostly lie along the links, as inverses do.");
  add.value("--unlabelled", "TEXT", options.labels.unlabelled,
            "A label that means none, such as unknown or -999; may be repeated\n"
            "Once it names a class that occurs, the other doubtful ones are classes. "
            "`--unlabelled ''` takes every value as it is.")
      ->take_all()
      ->allow_extra_args(false);
  add.on_off(
      "--labels-as-given", options.labels.as_given,
      "Accept labels that are more often a mistake than meant\n"
      "These are classes that differ only in letter case, that list others as `drama|comedy` "
      "does, or that look like amounts; an array's column that repeats the label; and given "
      "test links that are mostly in the graph. It also makes a row of zeros among one-hot "
      "columns an answer, and so the task one of several labels.");
}

void add_split_flags(CLI::App& parser, ImportOptions& options) {
  const FlagList add{&parser, "Splits"};
  add.value("--split-column", "NAME", options.tables.split_column,
            "The column that says train, valid or test\n"
            "By default it is the one named `split`. The columns `train_mask`, `val_mask` and "
            "`test_mask` serve too. A link that is in several splits counts for the last of the "
            "three, and one that is in none only carries messages.")
      ->needs("--edges");
  add.value(
         "--time-column", "NAME", options.tables.time_column,
         "Makes --split go by these dates or numbers, oldest first\n"
         "It is a column of the node table, or of the edge table if the examples are links or "
         "edges. It may have no blanks, and is no feature "
         "unless you name it as one. Examples of one time stay in one split. A link has the time "
         "of its first edge.")
      ->excludes("source");
  add.setting({"split-index", field::whole(options.split_index, 0, max_classes),
               "Which of the splits that SOURCE has, counting from 0"})
      ->needs("source");
}

void add_feature_flags(CLI::App& parser, ImportOptions& options) {
  const FlagList add{&parser, "Features"};
  TableOptions& tables = options.tables;
  add.list("--feature-columns", tables.feature_columns,
           "Use only these columns of the node table, such as age,plan or 'f*'\n"
           "A column that is named here is used even if it would be left out or refused.")
      ->needs("--nodes");
  add.list("--ignore-columns", tables.ignored_columns, "Leave out these columns of either table")
      ->needs("--edges");
  add.list("--edge-feature-columns", tables.edge_feature_columns,
           "Columns of the edge table to use as features\n"
           "They serve `--model edge` and the labels of edges. `gcn` takes a single one as the "
           "weight, if the edges have none.")
      ->needs("--edges");
  add.list("--categorical", tables.categorical_columns,
           "Columns that get a feature for each of their values, such as postal codes\n"
           "They may hold numbers, and have up to 65,536 values.")
      ->needs("--edges");
  add.value("--category-separator", "CHARACTER", tables.category_separator,
            "Makes a cell such as drama|comedy several categories\n"
            "It applies to every column of categories.")
      ->check([](const std::string& text) {
        return text.size() == 1 ? "" : "give one character, such as '|'";
      })
      ->needs("--edges");
  add.list("--date-columns", tables.date_columns,
           "Columns of dates that look like numbers\n"
           "Such a date may be `20240131`, `2024-01`, `2024` or a spreadsheet's serial number.")
      ->needs("--edges");
  add.setting(
         {"decimal-mark", field::choice(tables.decimal_mark, decimal_mark_names),
          "Settles numbers such as 1,234\n"
          "`auto` goes by a cell such as `0,25`. Without one, the mark is a comma only in a file "
          "with semicolons between its cells."})
      ->excludes("source");
  add.setting(
         {"date-order", field::choice(tables.date_order, date_order_names),
          "Settles dates such as 01/02/2024\n"
          "`auto` goes by a cell such as `31/01/2024`. An order also allows years of two digits, "
          "from 1969 to 2068."})
      ->excludes("source");
  add.value(
         "--features", "PATH", tables.features,
         "A .npy or SciPy .npz file of features, with a row for each node\n"
         "Its rows follow the node table, and come after any `--feature-columns`. Without a node "
         "table, the edges name its rows from 0.")
      ->needs("--edges");
  add.setting(
      {"random-features", field::whole(options.random_features, 1, max_features),
       "Give each node this many random features\n"
       "They take less memory than a learned row for each node. They depend on the node's id, "
       "so a newer graph gets the same. With types of node, only those without features get "
       "them."});
}

void add_edge_flags(CLI::App& parser, ImportOptions& options) {
  const FlagList add{&parser, "Ids and edges"};
  TableOptions& tables = options.tables;
  add.value("--id-column", "NAME", tables.id_column,
            "The node table's column of ids\n"
            "By default it is named `id`, `node_id`, `node`, `vertex`, `:ID` or `~id`, or is an "
            "unnamed first column. In a file of several tables it may also be named after the "
            "type, as `race` or `race_id`, and a table that nothing refers to needs none.")
      ->needs("--nodes");
  add.value("--source-column", "NAME", tables.source_column,
            "The column of the nodes at which edges start\n"
            "By default it is named `source`, `src`, `from`, `:START_ID` or `~from`.")
      ->needs("--edges");
  add.value("--target-column", "NAME", tables.target_column,
            "The column of the nodes at which edges end\n"
            "By default it is named `target`, `dst`, `dest`, `to`, `:END_ID` or `~to`.")
      ->needs("--edges");
  add.value("--weight-column", "NAME", tables.weight_column,
            "The column of the edges' weights\n"
            "By default it is named `weight`. An edge that weighs 0 is left out.")
      ->needs("--edges");
  add.value(
         "--type-column", "NAME", tables.type_column,
         "The column of the edges' types, for --model rgcn\n"
         "By default it is named `type`, `edge_type`, `relation`, `kind`, `:TYPE` or `~label`. In "
         "Gephi's tables, the type `Undirected` makes an edge run both ways.")
      ->needs("--edges");
  add.on_off("--add-inverses", options.add_inverses,
             "Add each edge's reverse under a type of its own, as --model rgcn expects");
  add.on_off("--drop-dangling", options.drop_dangling,
             "Leave out edges to nodes that the node table lacks, which are otherwise refused\n"
             "It does not apply where the files spell their ids differently, or count from 0 and "
             "from 1, since it would hide that fault.");
  add.on_off("--drop-weights", options.drop_weights, "Leave out the edges' weights");
}

}  // namespace

void add_import_flags(CLI::App& parser, ImportOptions& options) {
  add_file_flags(parser, options);
  add_label_flags(parser, options);
  add_split_flags(parser, options);
  add_feature_flags(parser, options);
  add_edge_flags(parser, options);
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
