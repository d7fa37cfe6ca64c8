#include "datasets/types/declared_tables.h"

#include <set>

#include "base/error.h"
#include "datasets/tables/edge_table.h"
#include "datasets/tables/listed_nodes.h"
#include "datasets/tables/table_flags.h"
#include "datasets/types/joined_parts.h"
#include "datasets/types/key_reader.h"

namespace halognn {
namespace {

bool has_edge_labels(const DeclaredTable& table) {
  return !table.options.tables.edge_label_column.empty();
}

class DeclaredReader {
 public:
  DeclaredReader(const Declarations& declared, const ImportOptions& options, Footers& footers,
                 const Notify& notify)
      : declared_(declared), options_(options), footers_(footers), notify_(notify) {}

  RawDataset read() && {
    declare_types();
    for (const DeclaredTable& table : declared_.nodes) read_nodes(table);
    // Edge labels belong to a dataset's first edges.
    for (const bool labelled : {true, false}) {
      for (const DeclaredTable& table : declared_.edges) {
        if (has_edge_labels(table) == labelled) read_edges(table);
      }
    }
    for (NodeSet& set : sets_) {
      for (NodePart& part : set.parts) read_keys(set, part);
    }
    require_nodes();
    RawDataset raw = joined_parts(sets_, edges_, notify_);
    refuse_unnamed_totals(possible_totals(), raw);
    raw.dataset.import_flags = std::move(flags_);
    raw.dataset.given_types = std::move(given_types_);
    return raw;
  }

 private:
  // Every name is checked before any file is read.
  void declare_types() {
    std::map<std::string, std::string> spellings;
    for (const DeclaredTable& table : declared_.nodes) {
      if (by_name_.contains(table.type)) {
        joined_by_id_.insert(table.type);
      } else {
        by_name_[table.type] = &sets_.emplace_back(NodeSet{table.type});
      }
      if (const std::string& first =
              spellings.emplace(folded(table.type), table.type).first->second;
          first != table.type)
        throw InputError("{}: a type is spelt both {} and {}; spell it one way", table.place,
                         quote(table.type), quote(first));
      if (std::ssize(sets_) > max_node_types)
        throw InputError("{}: the types of node pass the limit of {}; merge some", table.place,
                         max_node_types);
      names_labels_ |= !table.options.tables.label_columns.empty();
    }
    for (const DeclaredTable& table : declared_.nodes) {
      for (const ForeignKey& key : table.keys)
        joined_by_id_.insert(set_named(key.target, key.place).name);
    }
    for (const DeclaredTable& table : declared_.edges) {
      joined_by_id_.insert(set_named(table.source, table.source_place).name);
      joined_by_id_.insert(set_named(table.target, table.target_place).name);
    }
  }

  NodeSet& set_named(const std::string& type, const std::string& place) {
    if (const auto found = by_name_.find(type); found != by_name_.end()) return *found->second;
    std::vector<std::string> names;
    names.reserve(sets_.size());
    for (const NodeSet& set : sets_) names.push_back(set.name);
    throw InputError("{}: no [[nodes]] declares the type {}; add one{}", place, quote(type),
                     names.empty() ? "" : ", or did you mean " + quote(nearest(type, names)) + '?');
  }

  KnownNodes known_nodes(NodeSet& set) const {
    return {set.ids, set.file, [this](std::string_view id) { footers_.hear_of(id); }};
  }

  void check_columns(const DeclaredTable& declared, ImportOptions& options, const Table* nodes,
                     const Table* edges) const {
    if (declared_.file.empty()) return;
    const Table* table = nodes != nullptr ? nodes : edges;
    std::string& time = options.tables.time_column;
    if (declared.may_lack_time && !time.empty() &&
        (table == nullptr || !has_time_column(options.tables, *table))) {
      if (table != nullptr && !options.split.empty())
        notify_(fmt::format("{} has no column {}, and so no times of its own", table->name(),
                            quote(time)));
      time.clear();
    }
    if (options.repeats_earlier) forget_absent_columns(options, nodes, edges);
    require_named_columns(options.tables, nodes, edges);
  }

  // Keeps the flags and the types with which a table was read, for a later import.
  void keep_records(const DeclaredTable& table, const Dataset& data) {
    given_types_.ids.insert(data.given_types.ids.begin(), data.given_types.ids.end());
    if (given_types_.labels.empty()) given_types_.labels = data.given_types.labels;
    for (const auto& [flag, values] : data.import_flags.value_or(FlagValues{}))
      std::ranges::copy(values, std::back_inserter(flags_[table.flag_prefix + flag]));
  }

  void read_nodes(const DeclaredTable& declared) {
    ImportOptions options = declared.options;
    TableOptions& flags = options.tables;
    if (flags.nodes.empty() && flags.features.empty()) return;
    options.scratch_parent = options_.scratch_parent;
    flags.edge_label_column = options_.tables.edge_label_column;
    flags.node_types = {declared.type};
    flags.needs_ids = joined_by_id_.contains(declared.type) || declared.keys.empty();
    flags.has_labels &= !names_labels_ || !flags.label_columns.empty();
    for (const ForeignKey& key : declared.keys) flags.key_columns.push_back(key.column);
    if (sets_.size() > 1) options.random_features = 0;
    std::optional<Table> opened;
    Table* table =
        flags.nodes.empty() ? nullptr : &opened.emplace(node_table_request(options), notify_);
    check_columns(declared, options, table, nullptr);
    NodePart part{&declared};
    part.listed = read_listed_nodes(table, options, footers_, part.data, part.file, notify_);
    if (flags.nodes.size() > 1) part.file = "the type " + quote(declared.type);
    keep_records(declared, part.data);
    NodeSet& set = set_named(declared.type, declared.place);
    listed_nodes_ -= set.ids.size();
    set.add(std::move(part), notify_);
    listed_nodes_ += set.ids.size();
    // Small tables add up without any large array that the budget would notice.
    require_node_memory(listed_nodes_, "the graph up to " + set.file);
  }

  void read_edges(const DeclaredTable& declared) {
    ImportOptions options = declared.options;
    TableOptions& flags = options.tables;
    options.scratch_parent = options_.scratch_parent;
    flags.node_types = {declared.source, declared.target};
    flags.has_types = declared.type.empty();
    // Edges of another type than the links have no split, and their labels do not matter.
    if (!flags.has_types && !options.link_type.empty() &&
        declared.type != composed(options.link_type))
      options.labels.task.reset();
    Table table(edge_table_request(options), notify_);
    check_columns(declared, options, nullptr, &table);
    NodeSet& source = set_named(declared.source, declared.place);
    NodeSet& target = set_named(declared.target, declared.place);
    EdgePart part{
        &source,
        &target,
        declared.type.empty() ? fmt::format("{} to {}", source.name, target.name) : declared.type,
        table.name(),
        {},
        has_edge_labels(declared)};
    read_edge_table(table, options, known_nodes(source), known_nodes(target), part.raw, notify_);
    keep_records(declared, part.raw.dataset);
    edges_.push_back(std::move(part));
  }

  void read_keys(const NodeSet& set, NodePart& part) {
    std::deque<KeyReader> readers;
    for (const ForeignKey& key : part.table->keys) {
      NodeSet& target = set_named(key.target, key.place);
      edges_.push_back({&set, &target, key.type, part.file, {}, false, true});
      readers.emplace_back(key.column, known_nodes(target), part.table->options.drop_dangling,
                           edges_.back().raw.edges);
    }
    auto source = part.rows.begin();
    part.listed.keys.drain([&](const StoredRow& row) {
      for (std::size_t at = 0; at < readers.size(); ++at)
        readers[at].read(*source, row, row.cells[at].bytes);
      ++source;
    });
    for (const KeyReader& reader : readers) reader.finish(notify_);
  }

  void require_nodes() {
    for (const DeclaredTable& table : declared_.nodes) {
      if (set_named(table.type, table.place).ids.size() > 0) continue;
      throw InputError(
          "{}: the type {} has no files, and no edge or key names a node of it; give it one, or "
          "remove it",
          table.place, quote(table.type));
    }
  }

  [[nodiscard]] std::vector<std::pair<GlobalId, std::string>> possible_totals() const {
    std::vector<std::pair<GlobalId, std::string>> totals;
    for (const NodeSet& set : sets_) {
      for (const NodePart& part : set.parts) {
        for (const auto& [row, place] : part.listed.possible_totals)
          totals.emplace_back(set.dataset_row(part.rows[row]), place);
      }
    }
    return totals;
  }

  const Declarations& declared_;
  const ImportOptions& options_;
  Footers& footers_;
  const Notify& notify_;
  std::deque<NodeSet> sets_;
  std::map<std::string, NodeSet*> by_name_;
  std::set<std::string> joined_by_id_;  // The types that a key, an edge or a second table names.
  std::deque<EdgePart> edges_;
  FlagValues flags_;
  GivenTypes given_types_;
  Count listed_nodes_ = 0;
  bool names_labels_ = false;  // Some table names its labels, so the others have none.
};

}  // namespace

RawDataset read_declared_tables(const Declarations& declared, const ImportOptions& options,
                                const Notify& notify) {
  return Footers::settle(
      [&](Footers& footers) { return DeclaredReader(declared, options, footers, notify).read(); },
      notify);
}

}  // namespace halognn
