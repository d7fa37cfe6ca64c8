// A shard on disk: one self-contained HDF5 file, so that a rank needs no other.
//
// Its header's `format` is "halognn shard". The header adds `part`, `parts`, `method` and
// `partition_fingerprint`. The shards of a job must agree in their parts and fingerprint. The owned
// vertices, the copies and the partials of graph/shard.h are each numbered from 0, in int32. Beside
// the arrays of graph/stored_parts.h, a shard has:
//
//   dataset_rows, in_degrees    int64: each owned vertex's row and in-degree in the whole graph.
//   owned_to_owned, owned_to_partial, copy_to_owned, copy_to_partial
//                               Lists of sorted sources, by destination. In a weighted graph, each
//                               that has edges has the float32 array NAME_weights too.
//   edge_types, edge_features   As in graph/dataset_file.h, for those four lists' edges in turn.
//   peers                       int32, ascending: the parts that hold a vertex of this one, or own
//                               one that it holds. Listing every part would make a partition's
//                               size grow with the square of their number.
//   copies_held_offsets, partials_held_offsets
//                               Which range of this shard's copies, or partials, each peer owns.
//   copies_lent, partials_lent  Lists by peer of the owned vertices that it holds, in its order.
//   pair_numbers                int64: the place in the dataset of each pair whose source is owned
//                               here. The other arrays of pairs have this order.
//   pair_sources                int32: each pair's source, as an owned vertex.
//   pair_targets                int64, three a pair: the target's row in the dataset, its owner,
//                               and its vertex there.
//
// Before version 6 there is no `peers`, and every part counts as one. Version 1 has no weights,
// types or features of edges.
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
