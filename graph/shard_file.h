// A shard on disk: one self-contained HDF5 file, so that a rank needs no other.
#pragma once

#include <filesystem>

#include "graph/shard.h"

namespace halognn {

std::filesystem::path shard_path(const std::filesystem::path& folder, Count part);
bool is_shard_name(const std::filesystem::path& path);

void write_shard(const std::filesystem::path& path, const Shard& shard);
ShardHeader read_shard_header(const std::filesystem::path& path);
// Rejects the header of `part` in `folder` unless it belongs with that of part 0.
void require_same_partition(const std::filesystem::path& folder, Count part,
                            const ShardHeader& header, std::uint64_t first_fingerprint,
                            Count first_parts);
// Checks every index, so that no kernel needs to.
Shard read_shard(const std::filesystem::path& path);

}  // namespace halognn
