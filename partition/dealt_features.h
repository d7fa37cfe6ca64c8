// Brings a dataset's features into the order of its shards, within the memory budget.
#pragma once

#include "base/memory/spool.h"
#include "comm/mpi/communicator.h"
#include "graph/dataset_file.h"

namespace halognn {

// One pass deals the rows into buckets, each a stretch of one shard that fits in memory.
class DealtFeatures {
 public:
  // Collective. Row p of `owned` lists the dataset's rows as part p has them. This object refers to
  // it.
  DealtFeatures(Communicator& ranks, const DatasetFile& dataset, const Graph& owned);

  // The part must be this rank's. The result refers to this object.
  [[nodiscard]] FeatureStream of_part(Count part) const;

 private:
  // Its rows are in the dataset's order. Dense ones have only values.
  struct Bucket {
    std::span<const PackedId> rows;
    Spool<float> values;
    Spool<std::int32_t> indices;
    Spool<Count> ends;
  };

  // Returns each row's bucket, if it is this rank's.
  std::vector<PackedId> make_buckets(const Communicator& ranks, const Graph& owned,
                                     Count row_bytes);
  [[nodiscard]] Features in_shard_order(const Bucket& bucket) const;

  Count columns_;
  bool sparse_ = false;
  std::vector<Bucket> buckets_;
  std::vector<Count> first_buckets_{0};  // Of each part.
};

}  // namespace halognn
