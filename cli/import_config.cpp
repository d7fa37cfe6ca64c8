#include "cli/import_config.h"

#include "base/error.h"
#include "datasets/examples.h"

namespace halognn {
namespace {

using Keys = std::vector<std::string>;

// These may stand above the tables too, and then serve them all.
const Keys& keys_of_every_table() {
  static const Keys keys{"time-column", "decimal-mark",    "date-order",
                         "encoding",    "no-header",       "drop-dangling",
                         "unlabelled",  "labels-as-given", "category-separator"};
  return keys;
}

Keys keys_of_tables(bool of_nodes) {
  Keys keys =
      of_nodes ? Keys{"keys",         "features",        "id-column",
                      "label-column", "label-separator", "feature-columns"}
               : Keys{"source",        "target",      "source-column",     "target-column",
                      "weight-column", "type-column", "edge-label-column", "edge-feature-columns",
                      "drop-weights"};
  keys.insert(keys.end(),
              {"type", "files", "split-column", "categorical", "date-columns", "ignore-columns"});
  keys.insert(keys.end(), keys_of_every_table().begin(), keys_of_every_table().end());
  return keys;
}

bool is_among(const Keys& keys, const std::string& key) {
  return std::ranges::count(keys, key) > 0;
}

bool is_for_one_table(const std::string& key) {
  if (key == "drop-weights" || is_among(keys_of_every_table(), key)) return false;
  return key == "nodes" || key == "edges" || is_among(keys_of_tables(true), key) ||
         is_among(keys_of_tables(false), key);
}

// Within a table, the shorter word is enough.
std::string usual_key(const std::string& key, bool of_nodes) {
  if (key == "file") return "files";
  return !of_nodes && (key == "label-column" || key == "feature-columns") ? "edge-" + key : key;
}

void at_place(const std::string& place, const std::function<void()>& step) try {
  step();
} catch (const InputError& error) {
  throw InputError("{}: {}", place, error.what());
}

CLI::Option* option_for(CLI::App& parser, const std::string& key) {
  return parser.get_option_no_throw(key == "source" ? key : "--" + key);
}

void require_whole(const DeclaredTable& table, bool of_nodes, const CLI::App& parser) {
  const TableOptions& flags = table.options.tables;
  if (of_nodes && table.type.empty()) throw InputError("[[nodes]] needs a type, such as \"user\"");
  if (!of_nodes && (table.source.empty() || table.target.empty() || flags.edges.empty()))
    throw InputError("[[edges]] needs its files, and as source and target the types of its ends");
  if (!table.type.empty() && !flags.type_column.empty())
    throw InputError("the edges have a type and a type-column; remove one");
  const bool names_columns =
      !table.keys.empty() ||
      std::ranges::any_of(parser.get_options(), [](const CLI::Option* option) {
        return option->count() > 0 && option->get_single_name() != "features";
      });
  if (of_nodes && flags.nodes.empty() && names_columns)
    throw InputError("the type {} has no files for its settings to describe; add them",
                     quote(table.type));
}

}  // namespace

ImportConfig::ImportConfig(std::filesystem::path path, CLI::App& parser) : path_(std::move(path)) {
  Keys keys;
  for (const CLI::Option* option : parser.get_options()) keys.push_back(option->get_single_name());
  std::erase_if(keys, [](const std::string& key) { return key == "config" || key == "help"; });
  std::map<std::string, std::string> places;
  for (TomlEntry& entry : read_toml_file(path_).entries) {
    if (!entry.tables.empty() && (entry.key == "nodes" || entry.key == "edges")) {
      (entry.key == "nodes" ? nodes_ : edges_) = std::move(entry.tables);
      continue;
    }
    if (!is_among(keys, entry.key)) {
      throw InputError("{}: import has no setting {}; did you mean {}?", place(entry.first_line),
                       quote(entry.written_key), nearest(entry.key, keys));
    }
    if (CLI::Option& option = *option_for(parser, entry.key); option.count() == 0)
      give(entry, option);
    places[entry.key] = place(entry.first_line) + ": ";
  }
  for (const CLI::Option* option :
       declares_tables() ? parser.get_options() : std::vector<CLI::Option*>()) {
    const std::string& key = option->get_single_name();
    if (option->count() == 0 || !is_for_one_table(key)) continue;
    throw InputError(
        "{}{} is for one table, and {} declares its own; move it below its [[nodes]] or [[edges]]",
        places[key], key, path_.string());
  }
}

std::string ImportConfig::place(Count line) const {
  return fmt::format("{}, line {}", path_.string(), line);
}

std::string ImportConfig::name_in(const TomlEntry& entry) const {
  if (entry.texts.size() == 1 && !entry.is_list && !entry.texts[0].empty())
    return composed(entry.texts[0]);
  throw InputError("{}: {} takes one name, in quotes", place(entry.first_line), entry.key);
}

void ImportConfig::give(const TomlEntry& entry, CLI::Option& option) const try {
  const std::string& key = option.get_single_name();
  const bool takes_several = option.get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll;
  if (!entry.has_texts() || (entry.texts.size() > 1 && !takes_several && key != "split"))
    throw InputError("{} takes {}", entry.key,
                     takes_several ? "a text or a list of them" : "one value");
  if (entry.texts.empty()) return;
  Keys values = takes_several ? entry.texts : Keys{entry.text()};
  if (option.get_expected_max() == 0) {
    bool is_on = false;
    field::on_off(is_on).read(values[0]);
    if (!is_on) return;
    values = {"true"};
  }
  if (is_among({"source", "nodes", "edges", "features", "output", "for-model"}, key)) {
    for (std::string& value : values) value = path_.parent_path() / value;
  }
  // One text is cut at its commas, as on a command line.
  entry.is_list ? give_flag(option, values) : option.add_result(values)->run_callback();
} catch (const std::runtime_error& error) {
  throw InputError("{}: {}", place(entry.first_line), error.what());
}

ForeignKey ImportConfig::key_in(const TomlTable& table) const {
  ForeignKey key{place(table.line)};
  const std::map<std::string, std::string*> fields{
      {"column", &key.column}, {"target", &key.target}, {"type", &key.type}};
  for (const TomlEntry& entry : table.entries) {
    if (!fields.contains(entry.key))
      throw InputError("{}: a key has a column, a target and a type, and no {}; correct it",
                       place(entry.first_line), quote(entry.written_key));
    *fields.at(entry.key) = name_in(entry);
    if (entry.key == "target") key.place = place(entry.first_line);
  }
  if (key.column.empty() || key.target.empty())
    throw InputError("{}: a key needs its column, and as its target the type of node that it names",
                     key.place);
  if (key.type.empty()) key.type = key.column;
  return key;
}

void ImportConfig::read_table(const TomlTable& table, bool of_nodes, CLI::App& parser,
                              DeclaredTable& declared) const {
  const Keys keys = keys_of_tables(of_nodes);
  const char* kind = of_nodes ? "nodes" : "edges";
  for (const TomlEntry& entry : table.entries) {
    const std::string key = usual_key(entry.key, of_nodes);
    const std::string here = place(entry.first_line);
    if (!is_among(keys, key)) {
      // Below a heading, TOML gives every line to that table.
      const bool is_for_all = !is_among(keys_of_tables(!of_nodes), key) &&
                              (option_for(parser, key) != nullptr ||
                               is_among({"split", "undirected", "seed", "memory", "output"}, key));
      throw InputError("{}: [[{}]] has no setting {}; {}", here, kind, quote(entry.written_key),
                       is_for_all ? "move it above the first table"
                                  : "did you mean " + nearest(key, keys) + '?');
    }
    if (key == "type") {
      declared.type = name_in(entry);
    } else if (key == "source") {
      std::tie(declared.source, declared.source_place) = std::pair(name_in(entry), here);
    } else if (key == "target") {
      std::tie(declared.target, declared.target_place) = std::pair(name_in(entry), here);
    } else if (key != "keys") {
      give(entry, *option_for(parser, key == "files" ? kind : key));
    } else if (!entry.texts.empty()) {
      throw InputError(R"({}: write keys = [{{column = "raceId", target = "race"}}])", here);
    }
    for (const TomlTable& own : entry.tables) declared.keys.push_back(key_in(own));
  }
}

Declarations ImportConfig::declarations(const ImportOptions& options, const FlagValues& earlier,
                                        FlagValues& kept) const {
  Declarations all{path_};
  std::map<std::string, Count> seen;
  for (const bool of_nodes : {true, false}) {
    for (const TomlTable& table : of_nodes ? nodes_ : edges_) {
      DeclaredTable own{.place = place(table.line), .options = options};
      CLI::App parser;
      add_import_flags(parser, own.options);
      read_table(table, of_nodes, parser, own);
      at_place(own.place, [&] { require_whole(own, of_nodes, parser); });
      const std::string name =
          of_nodes ? fmt::format("nodes {:?}", own.type)
                   : fmt::format("edges {:?} {:?} {:?}", own.source, own.type, own.target);
      own.flag_prefix = fmt::format("{} {}: ", name, ++seen[name]);
      repeat_flags(earlier, own.flag_prefix, parser, own.options.tables);
      own.may_lack_time = parser.count("--time-column") == 0;
      for (const auto& [flag, values] : flags_to_keep(parser))
        kept[own.flag_prefix + flag] = values;
      (of_nodes ? all.nodes : all.edges).push_back(std::move(own));
    }
  }
  // This comes last, since a flag that seems absent may only stand below the wrong heading.
  for (const std::vector<DeclaredTable>* tables : {&all.nodes, &all.edges}) {
    for (const DeclaredTable& table : *tables)
      at_place(table.place, [&] { require_one_task(table.options); });
  }
  return all;
}

}  // namespace halognn
