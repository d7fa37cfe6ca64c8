// A shard on disk: one self-contained HDF5 file, so that a rank needs no other.
#pragma once

#include <filesystem>

#include "graph/shard.h"

namespace halognn {

std::filesystem::path shard_path(const std::filesystem::path& folder, Count part);
bool is_shard_name(const std::filesystem::path& path);
// The dataset itself, or the shards in a folder.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& source);

// `features` take the place of the shard's.
void write_shard(const std::filesystem::path& path, const Shard& shard,
                 const FeatureStream& features);
ShardHeader read_shard_header(const std::filesystem::path& path);
// Rejects the header of `part` in `folder` unless it belongs with that of part 0.
void require_same_partition(const std::filesystem::path& folder, Count part,
                            const ShardHeader& header, std::uint64_t first_fingerprint,
                            Count first_parts);

// Skipped ones leave a matrix with columns and no values.
enum class DenseFeatures { read, skipped };

// Checks every index, so that no kernel needs to.
Shard read_shard(const std::filesystem::path& path, DenseFeatures dense = DenseFeatures::read);

}  // namespace halognn
