#include "predict/pair_table.h"

#include "comm/halo/restricted_plan.h"
#include "comm/mpi/root_work.h"
#include "datasets/tables/edge_table.h"

namespace halognn {
namespace {

class NodeDirectory {
 public:
  // Collective, as is find().
  NodeDirectory(Communicator& ranks, const Shard& shard) : ranks_(ranks) {
    std::vector<Entry> own;
    for (LocalId vertex = 0; vertex < shard.nodes.size(); ++vertex) {
      const GlobalId row = shard.topology.dataset_rows[vertex];
      own.push_back({IdIndex::key_of(shard.nodes.scoped_id_of(vertex, row)),
                     {narrow<PackedId>(row), narrow<std::int32_t>(ranks.rank()), vertex}});
    }
    entries_ = swap_lists(ranks, by_keeper(own, &Entry::key)).entries;
    std::ranges::sort(entries_, {}, order_of);
  }

  std::vector<std::optional<NodePlace>> find(const std::vector<IdIndex::Key>& keys) {
    const BasicCsr<IdIndex::Key> asked = swap_lists(ranks_, by_keeper(keys, std::identity()));
    BasicCsr<std::optional<NodePlace>> answers{asked.offsets};
    for (const IdIndex::Key& key : asked.entries) {
      const auto found = std::ranges::lower_bound(entries_, order_of({key}), {}, order_of);
      const bool is_known = found != entries_.end() && found->key == key;
      answers.entries.push_back(is_known ? std::optional(found->place) : std::nullopt);
    }
    answers = swap_lists(ranks_, std::move(answers));
    std::vector<std::optional<NodePlace>> places;
    places.reserve(keys.size());
    for (const IdIndex::Key& key : keys)
      places.push_back(answers.entries[answers.offsets[keeper_of(key)]++]);
    return places;
  }

 private:
  struct Entry {
    IdIndex::Key key;
    NodePlace place;
  };

  static std::pair<std::uint64_t, std::uint64_t> order_of(const Entry& entry) {
    return {entry.key.low, entry.key.high};
  }
  [[nodiscard]] Count keeper_of(const IdIndex::Key& key) const {
    return static_cast<Count>(key.high % static_cast<std::uint64_t>(ranks_.size()));
  }
  template <class Item, class KeyOf>
  [[nodiscard]] BasicCsr<Item> by_keeper(const std::vector<Item>& items, KeyOf key_of) const {
    return group_by_row<Item>(ranks_.size(), [&](auto emit) {
      for (const Item& item : items) emit(keeper_of(std::invoke(key_of, item)), item);
    });
  }

  Communicator& ranks_;
  std::vector<Entry> entries_;
};

class PairReader {
 public:
  PairReader(Communicator& ranks, const Shard& shard) : ranks_(ranks), directory_(ranks, shard) {}

  // Collective. Only the root has keys: a source's and a target's, in turn. Returns the place of
  // the first that names no node.
  std::optional<Count> add(const std::vector<IdIndex::Key>& keys) {
    struct Sent {
      GlobalId number;
      LocalId source;
      NodePlace target;
    };
    const std::vector<std::optional<NodePlace>> places = directory_.find(keys);
    const Count known =
        std::ranges::count_if(places, [](const auto& at) { return at.has_value(); });
    auto sent = group_by_row<Sent>(ranks_.size(), [&](auto emit) {
      for (Count at = 0; at < known && known == std::ssize(places); at += 2) {
        const NodePlace source = places[at].value_or(NodePlace{});
        emit(source.owner,
             {pairs.total + at / 2, source.vertex, places[at + 1].value_or(NodePlace{})});
      }
    });
    pairs.total += sent.size();
    for (const auto& [number, source, target] : swap_lists(ranks_, std::move(sent)).entries)
      pairs.own.add(number, source, target);
    if (known == std::ssize(places)) return std::nullopt;
    return std::ranges::find_if(places, [](const auto& at) { return !at; }) - places.begin();
  }

  AskedPairs pairs;

 private:
  Communicator& ranks_;
  NodeDirectory directory_;
};

// The flag comes first, and then the name that the model's data had, if the table has it too.
ColumnRole role_among(const ColumnNames& cells, ColumnRole role, const Model& model) {
  const FlagValues flags = model.import_flags.value_or(FlagValues{});
  const auto earlier = flags.find(role.flag);
  if (!role.chosen.empty() || earlier == flags.end() || earlier->second.empty() ||
      is_column_number(earlier->second[0]))
    return role;
  ColumnRole named = role;
  named.chosen = earlier->second[0];
  return ColumnPicker(cells, "").has(named) ? named : role;
}

// A bipartite graph without types of node has these before the ids of its sources and its targets.
std::array<std::string, 2> id_prefixes_of(const DatasetSummary& dataset) {
  const std::vector<std::string> sets = dataset.import_flags.value_or(FlagValues{})[id_sets_key];
  if (sets.size() != 2) return {};
  return {sets[0] + ':', sets[1] + ':'};
}

// Calls visit(batch, the columns of the sources and the targets).
void read_rows(const ImportOptions& options, const Model& model, const Notify& notify,
               const std::function<void(const Batch&, std::array<Count, 2>)>& visit) {
  const TableOptions& flags = options.tables;
  const auto roles_among = [&](const ColumnNames& cells) {
    return std::array{role_among(cells, source_role(flags.source_column), model),
                      role_among(cells, target_role(flags.target_column), model)};
  };
  TableRequest request = edge_table_request(options);
  request.is_header = [&, usual = request.is_header](const ColumnNames& cells) {
    const ColumnPicker picker(cells, "");
    return usual(cells) || std::ranges::all_of(roles_among(cells), [&](const ColumnRole& role) {
             return picker.has(role);
           });
  };
  Table table(request, notify);
  ColumnPicker picker(table.columns(), table.name(), request.numbered);
  const auto roles = table.has_header() || request.numbered
                         ? roles_among(table.columns())
                         : std::array{source_role("1"), target_role("2")};
  const std::array columns{picker.require(roles[0]), picker.require(roles[1])};
  table.read([&](const Batch& batch) { visit(batch, columns); });
}

}  // namespace

AskedPairs read_pair_table(Communicator& ranks, const ImportOptions& options, const Model& model,
                           const Shard& shard, const std::string& source, const Notify& notify) {
  PairReader reader(ranks, shard);
  const std::array<std::string, 2> prefixes = id_prefixes_of(shard.header.dataset);
  const std::vector<std::string>& types = model.example_types;
  const auto send = [&](const Batch& batch, std::array<Count, 2> columns) {
    const auto cell = [&](Count at) {
      const std::string id(batch.cell(at / 2, columns.at(at % 2)));
      const bool has_prefix = id.starts_with(prefixes[0]) || id.starts_with(prefixes[1]);
      return has_prefix ? id : prefixes.at(at % 2) + id;
    };
    batch.require_ids(columns);
    std::vector<IdIndex::Key> keys(2 * batch.size());
    for (Count at = 0; at < 2 * batch.size(); ++at)
      keys[at] = IdIndex::key_of(types.empty() ? cell(at) : scoped_id(types[at % 2], cell(at)));
    ranks.root_decides(true);
    if (const auto unknown = reader.add(keys)) {
      throw InputError("{}: {} has no node {}{}; correct the id, or import a graph that has it",
                       batch.place(*unknown / 2), source, quote(cell(*unknown)),
                       types.empty() ? "" : " of type " + quote(types[*unknown % 2]));
    }
  };
  // The other ranks follow the root from batch to batch, and only then hear of an error.
  RootWork reading(ranks);
  reading.run([&] { read_rows(options, model, notify, send); });
  while (ranks.root_decides(false)) reader.add({});
  reading.finish();
  reader.pairs.total = ranks.all_gather(reader.pairs.total)[0];
  reader.pairs.own.data = NodeData::blank(reader.pairs.own.size());
  return std::move(reader.pairs);
}

}  // namespace halognn
