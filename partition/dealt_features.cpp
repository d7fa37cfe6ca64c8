#include "partition/dealt_features.h"

#include "base/memory/budget.h"

namespace halognn {

DealtFeatures::DealtFeatures(const FeatureStream& features, const Graph& owned)
    : columns_(features.columns), sparse_(features.non_zeros.has_value()) {
  const Count row_bytes =
      32 + (sparse_ ? 8 * divide_up(*features.non_zeros, owned.size()) : 4 * columns_);
  const Count bucket_rows =
      std::clamp<Count>(MemoryBudget::spare_bytes() / 8, 1 << 22, 1 << 27) / row_bytes + 1;
  std::vector<PackedId> bucket_of(owned.size());
  for (Count part = 0; part < owned.rows(); ++part) {
    for (auto rest = owned[part]; !rest.empty() && columns_ > 0;) {
      const auto rows = rest.first(std::min(bucket_rows, std::ssize(rest)));
      for (const PackedId row : rows) bucket_of[row] = narrow<PackedId>(buckets_.size());
      buckets_.push_back({rows});
      rest = rest.subspan(rows.size());
    }
    first_buckets_.push_back(std::ssize(buckets_));
  }
  auto next = bucket_of.begin();
  features.blocks([&](const Features& block) {
    if (const auto* dense = std::get_if<DenseMatrix>(&block)) {
      for (std::span<const float> rest = dense->values; !rest.empty();
           rest = rest.subspan(columns_))
        buckets_[*next++].values.append(rest.first(columns_));
      return;
    }
    const auto& sparse = std::get<SparseMatrix>(block);
    for (Count row = 0; row < sparse.rows(); ++row) {
      const Count size = sparse.offsets[row + 1] - sparse.offsets[row];
      Bucket& bucket = buckets_[*next++];
      bucket.values.append(std::span(sparse.values).subspan(sparse.offsets[row], size));
      bucket.indices.append(std::span(sparse.indices).subspan(sparse.offsets[row], size));
      bucket.ends.push_back(bucket.values.size());
    }
  });
}

Features DealtFeatures::in_shard_order(const Bucket& bucket) const {
  std::vector<std::pair<PackedId, PackedId>> arrivals;
  for (const PackedId row : bucket.rows) arrivals.emplace_back(row, arrivals.size());
  std::ranges::sort(arrivals);
  std::vector<GlobalId> order(arrivals.size());
  for (Count at = 0; at < std::ssize(order); ++at) order[arrivals[at].second] = at;
  if (!sparse_) return select_rows(DenseMatrix{columns_, bucket.values.read_all()}, order);
  SparseMatrix rows{columns_, bucket.ends.read_all(), bucket.indices.read_all(),
                    bucket.values.read_all()};
  rows.offsets.insert(rows.offsets.begin(), 0);
  return select_rows(std::move(rows), order);
}

FeatureStream DealtFeatures::of_part(Count part) const {
  const auto own = std::span(buckets_).subspan(first_buckets_[part],
                                               first_buckets_[part + 1] - first_buckets_[part]);
  Count values = 0;
  for (const Bucket& bucket : own) values += bucket.values.size();
  return {columns_, sparse_ ? std::optional(values) : std::nullopt, [this, own](const auto& visit) {
            for (const Bucket& bucket : own) visit(in_shard_order(bucket));
          }};
}

}  // namespace halognn
