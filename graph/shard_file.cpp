#include "graph/shard_file.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include "base/error.h"
#include "graph/stored_features.h"
#include "graph/stored_parts.h"

namespace halognn {
namespace {

constexpr StoredFormat shard_format{"halognn shard", 6};
constexpr const char* remedy = "restore it, or make the shards with 'halognn partition'";

ShardHeader header_of(const Hdf5Reader& file) {
  const nlohmann::json header = read_header(file, shard_format);
  return {.dataset = summary_in(header),
          .part = header.at("part"),
          .parts = header.at("parts"),
          .method = header.at("method"),
          .partition_fingerprint = header.at("partition_fingerprint")};
}

// The parts that hold a vertex of this one, or own one that it holds.
std::vector<LocalId> peers_of(const ShardTopology& topology) {
  std::vector<LocalId> peers;
  for (LocalId part = 0; part < topology.copies.lent.rows(); ++part) {
    if (topology.copies.involves(part) || topology.partials.involves(part)) peers.push_back(part);
  }
  return peers;
}

// Before version 6, every part counts as a peer.
std::vector<LocalId> read_peers(const Hdf5Reader& file, Count parts) {
  file.require(parts > 0 && std::in_range<PartId>(parts), "header");
  std::vector<LocalId> peers(parts);
  std::iota(peers.begin(), peers.end(), 0);
  if (file.has("peers")) peers = file.read<LocalId>("peers");
  file.require(all_below(peers, parts) &&
                   std::ranges::adjacent_find(peers, std::greater_equal()) == peers.end(),
               "peers");
  return peers;
}

std::vector<Count> offsets_of_peers(const std::vector<Count>& of_parts,
                                    const std::vector<LocalId>& peers) {
  std::vector<Count> offsets{0};
  for (const LocalId peer : peers) offsets.push_back(of_parts[peer + 1]);
  return offsets;
}

std::vector<Count> offsets_of_parts(const std::vector<Count>& of_peers,
                                    const std::vector<LocalId>& peers, Count parts) {
  std::vector<Count> offsets(parts + 1);
  for (std::size_t at = 0; at < peers.size(); ++at)
    offsets[peers[at] + 1] = of_peers[at + 1] - of_peers[at];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

void write_replicas(Hdf5Writer& file, const std::string& kind, const Replicas& replicas,
                    const std::vector<LocalId>& peers) {
  file.write(kind + "_held_offsets", offsets_of_peers(replicas.held_offsets, peers));
  write_csr(file, kind + "_lent",
            Csr{offsets_of_peers(replicas.lent.offsets, peers), replicas.lent.entries});
}

Replicas read_replicas(const Hdf5Reader& file, const std::string& kind,
                       const std::vector<LocalId>& peers, Count parts, Count owned) {
  const std::vector<Count> held = file.read<Count>(kind + "_held_offsets");
  file.require(!held.empty() && are_offsets(held, std::ssize(peers), held.back()),
               kind + "_held_offsets");
  Csr lent = read_csr<LocalId>(file, kind + "_lent", std::ssize(peers), owned);
  lent.offsets = offsets_of_parts(lent.offsets, peers, parts);
  return {offsets_of_parts(held, peers, parts), std::move(lent)};
}

void write_block(Hdf5Writer& file, const std::string& name, const WeightedCsr& block) {
  write_csr(file, name, block);
  if (!block.weights.empty()) file.write(name + "_weights", block.weights);
}

WeightedCsr read_block(const Hdf5Reader& file, const ShardHeader& header, const std::string& name,
                       Count rows, Count columns, Count spare = 0) {
  WeightedCsr block{read_csr<LocalId>(file, name, rows, columns, spare)};
  if (!header.dataset.weighted || block.size() == 0) return block;
  block.weights = file.read<float>(name + "_weights");
  file.require(std::ssize(block.weights) == block.size(), name + "_weights");
  return block;
}

void write_types_and_features(Hdf5Writer& file, const EdgeData& edges) {
  if (!edges.types.empty()) file.write("edge_types", edges.types);
  if (!edges.features.values.empty()) file.write("edge_features", edges.features.values);
}

EdgeData read_types_and_features(const Hdf5Reader& file, Count edges,
                                 const DatasetSummary& summary) {
  EdgeData data{.features = {summary.edge_features}};
  if (edges == 0) return data;
  if (summary.stores_edge_types()) {
    data.types = file.read<std::int32_t>("edge_types");
    file.require(std::ssize(data.types) == edges && are_edge_types(data.types, summary),
                 "edge_types");
  }
  if (summary.edge_features > 0) data.features.values = file.read<float>("edge_features");
  file.require(std::ssize(data.features.values) == edges * summary.edge_features, "edge_features");
  return data;
}

ShardTopology read_topology(const Hdf5Reader& file, const ShardHeader& header) {
  ShardTopology topology{.dataset_rows = file.read<GlobalId>("dataset_rows"),
                         .in_degrees = file.read<Count>("in_degrees")};
  const Count owned = topology.owned();
  file.require(all_below(topology.dataset_rows, header.dataset.nodes), "dataset_rows");
  file.require(std::ssize(topology.in_degrees) == owned, "in_degrees");
  const std::vector<LocalId> peers = read_peers(file, header.parts);
  topology.copies = read_replicas(file, "copies", peers, header.parts, owned);
  topology.partials = read_replicas(file, "partials", peers, header.parts, owned);
  const Count copies = topology.copies.held();
  const Count partials = topology.partials.held();
  // A layer may add a loop to each vertex.
  topology.edges = {read_block(file, header, "owned_to_owned", owned, owned, owned),
                    read_block(file, header, "owned_to_partial", partials, owned),
                    read_block(file, header, "copy_to_owned", owned, copies),
                    read_block(file, header, "copy_to_partial", partials, copies)};
  // Some shards of version 2 name types of edge that they do not store. Only a model that needs
  // the types is refused.
  DatasetSummary stored = header.dataset;
  if (!file.has("edge_types")) stored.edge_type_names.clear();
  topology.edge_data = read_types_and_features(file, topology.edges.size(), stored);
  return topology;
}

void write_pairs(Hdf5Writer& file, const Pairs& pairs) {
  std::vector<Count> targets;
  for (const auto& [row, owner, vertex] : pairs.targets)
    targets.insert(targets.end(), {row, owner, vertex});
  file.write("pair_numbers", pairs.numbers);
  file.write("pair_sources", pairs.sources);
  file.write("pair_targets", targets);
  write_pair_data(file, pairs.data);
}

// A target's vertex is checked by its owner, when the ranks plan their routes.
Pairs read_pairs(const Hdf5Reader& file, const ShardHeader& header, Count owned) {
  Pairs pairs{file.read<GlobalId>("pair_numbers"), file.read<LocalId>("pair_sources")};
  file.require(all_below(pairs.numbers, header.dataset.pairs), "pair_numbers");
  file.require(std::ssize(pairs.sources) == pairs.size() && all_below(pairs.sources, owned),
               "pair_sources");
  const std::vector<Count> targets = file.read<Count>("pair_targets");
  file.require(std::ssize(targets) == 3 * pairs.size(), "pair_targets");
  for (auto at = targets.begin(); at != targets.end(); at += 3) {
    const Count vertices = at[1] == header.part ? owned : INT32_MAX;
    file.require(std::min({at[0], at[1], at[2]}) >= 0 && at[0] < header.dataset.nodes &&
                     at[1] < header.parts && at[2] < vertices,
                 "pair_targets");
    pairs.targets.push_back(
        {narrow<PackedId>(at[0]), narrow<std::int32_t>(at[1]), narrow<LocalId>(at[2])});
  }
  pairs.data = read_pair_data(file, {pairs.size()}, header.dataset);
  return pairs;
}

}  // namespace

std::filesystem::path shard_path(const std::filesystem::path& folder, Count part) {
  return folder / fmt::format("part-{}.h5", part);
}

bool is_shard_name(const std::filesystem::path& path) {
  return fnmatch("part-[0-9]*.h5", path.filename().c_str(), 0) == 0;
}

std::vector<std::filesystem::path> files_of(const std::filesystem::path& source) {
  if (!std::filesystem::is_directory(source)) return {source};
  std::vector<std::filesystem::path> shards(std::filesystem::directory_iterator(source), {});
  std::erase_if(shards, std::not_fn(is_shard_name));
  return shards;
}

void write_shard(const std::filesystem::path& path, const Shard& shard,
                 const FeatureStream& features) {
  const auto& [header, topology, nodes, pairs, by_type] = shard;
  Hdf5Writer file(path);
  write_header(file, shard_format, header.dataset,
               {{"part", header.part},
                {"parts", header.parts},
                {"method", header.method},
                {"partition_fingerprint", header.partition_fingerprint}});
  file.write("dataset_rows", topology.dataset_rows);
  file.write("in_degrees", topology.in_degrees);
  const std::vector<LocalId> peers = peers_of(topology);
  file.write("peers", peers);
  write_replicas(file, "copies", topology.copies, peers);
  write_replicas(file, "partials", topology.partials, peers);
  write_block(file, "owned_to_owned", topology.edges.owned_to_owned);
  write_block(file, "owned_to_partial", topology.edges.owned_to_partial);
  write_block(file, "copy_to_owned", topology.edges.copy_to_owned);
  write_block(file, "copy_to_partial", topology.edges.copy_to_partial);
  write_types_and_features(file, topology.edge_data);
  write_nodes(file, nodes, features);
  if (header.dataset.pairs > 0) write_pairs(file, pairs);
  file.close();
}

ShardHeader read_shard_header(const std::filesystem::path& path) {
  return header_of(Hdf5Reader(path, remedy));
}

void require_same_partition(const std::filesystem::path& folder, Count part,
                            const ShardHeader& header, std::uint64_t first_fingerprint,
                            Count first_parts) {
  const std::string path = shard_path(folder, part);
  if (header.partition_fingerprint != first_fingerprint || header.parts != first_parts) {
    throw InputError("{} and {} come from different partitions; copy all shards from one",
                     shard_path(folder, 0).string(), path);
  }
  if (header.part != part)
    throw InputError("{} holds part {}; give each shard its original name", path, header.part);
}

Shard read_shard(const std::filesystem::path& path, DenseFeatures dense) {
  const Hdf5Reader file(path, remedy);
  Shard shard{.header = header_of(file)};
  shard.topology = read_topology(file, shard.header);
  shard.nodes = read_nodes(file, shard.topology.owned(), shard.header.dataset);
  const FeatureStream features =
      stream_features(file, shard.nodes.size(), shard.header.dataset.features);
  shard.nodes.features = features.non_zeros || dense == DenseFeatures::read
                             ? collected(features, shard.nodes.size())
                             : DenseMatrix{features.columns};
  if (shard.header.dataset.pairs > 0)
    shard.pairs = read_pairs(file, shard.header, shard.topology.owned());
  unpack(shard);
  return shard;
}

}  // namespace halognn
