#include "train/load_shard.h"

#include "base/error.h"
#include "comm/mpi/host_share.h"
#include "graph/shard_file.h"
#include "partition/partition.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

void require_rank_count(const fs::path& folder, Count parts, Count ranks) {
  if (parts == ranks) return;
  throw InputError(
      "{0} holds {1} part(s), but the job has {2} rank(s); run it under 'mpirun -np {1}', or "
      "partition with --parts {2}",
      folder.string(), parts, ranks);
}

bool holds_shards_of(const fs::path& folder, const DatasetSummary& dataset, Count parts) {
  if (!fs::exists(shard_path(folder, 0))) return false;
  const ShardHeader header = read_shard_header(shard_path(folder, 0));
  return header.dataset.fingerprint == dataset.fingerprint && header.parts == parts;
}

// Collective. A file that cannot be read is refused later.
void require_room_to_read(Communicator& ranks, const fs::path& path, double least_bytes = 0) {
  std::error_code unreadable;
  const auto bytes = static_cast<double>(fs::file_size(path, unreadable));
  require_host_memory(ranks, unreadable ? 0 : std::max(bytes, least_bytes), "the graph",
                      "ask for more memory, or partition it over more machines");
}

Shard read_own_shard(Communicator& ranks, const fs::path& folder) {
  const fs::path path = shard_path(folder, ranks.rank());
  require_room_to_read(ranks, path);
  Shard shard;
  ranks.together([&] {
    shard = read_shard(path);
    if (ranks.is_root()) require_rank_count(folder, shard.header.parts, ranks.size());
  });
  const std::uint64_t first_fingerprint = ranks.all_gather(shard.header.partition_fingerprint)[0];
  ranks.together([&] {
    require_same_partition(folder, ranks.rank(), shard.header, first_fingerprint, ranks.size());
  });
  return shard;
}

}  // namespace

DatasetSummary peek_summary(const fs::path& source, std::optional<Count> rank_count) {
  if (!fs::is_directory(source)) return DatasetFile(source).summary();
  const ShardHeader header = read_shard_header(shard_path(source, 0));
  require_rank_count(source, header.parts, rank_count.value_or(header.parts));
  return header.dataset;
}

Shard load_shard(Communicator& ranks, const fs::path& source, const fs::path& parts_folder,
                 EarlierParts earlier, VertexOrder order, const Notify& notify) {
  ranks.set_stage("while the graph was read");
  // The root decides, since the other ranks may see other disks.
  std::error_code unreadable;
  if (ranks.root_decides(fs::is_directory(source, unreadable))) {
    return read_own_shard(ranks, source);
  }
  if (ranks.size() == 1) {
    std::optional<DatasetFile> dataset;
    ranks.together([&] { dataset.emplace(source); });
    // Putting the nodes in order copies the edges.
    require_room_to_read(ranks, source,
                         2 * sizeof(LocalId) * static_cast<double>(dataset->summary().edges));
    Shard shard;
    ranks.together([&] { shard = whole_shard(*dataset, order); });
    return shard;
  }
  bool reuses = false;
  ranks.on_root([&] {
    reuses = earlier != EarlierParts::replace &&
             holds_shards_of(parts_folder, DatasetFile(source).summary(), ranks.size());
  });
  if (!ranks.root_decides(reuses))
    write_partition(ranks, source, {.parts = ranks.size()}, parts_folder,
                    earlier != EarlierParts::keep, notify);
  return read_own_shard(ranks, ranks.broadcast(parts_folder.string()));
}

}  // namespace halognn
