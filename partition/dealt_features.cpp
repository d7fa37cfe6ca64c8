#include "partition/dealt_features.h"

#include "base/memory/budget.h"
#include "partition/deal.h"

namespace halognn {

DealtFeatures::DealtFeatures(Communicator& ranks, const DatasetFile& dataset, const Graph& owned)
    : columns_(dataset.summary().features) {
  std::unique_ptr<StoredFeatures> features;
  std::vector<GlobalId> bounds;
  std::vector<PartId> owners;
  std::vector<PackedId> bucket_of;
  ranks.together([&] {
    const std::optional<Count> non_zeros = dataset.features().non_zeros;
    sparse_ = non_zeros.has_value();
    features = dataset.open_features();
    bounds = features->bounds(round_values);
    owners.resize(owned.size());
    owned.for_each([&](Count part, PackedId row) { owners[row] = static_cast<PartId>(part); });
    bucket_of = make_buckets(
        ranks, owned, 32 + (non_zeros ? 8 * divide_up(*non_zeros, owned.size()) : 4 * columns_));
  });
  if (columns_ == 0) return;
  const auto read_rows = [&](Count block, auto visit) {
    const Features rows = features->read(bounds[block], bounds[block + 1]);
    for (GlobalId row = bounds[block]; row < bounds[block + 1]; ++row)
      visit(rows, row - bounds[block], rank_of_part(ranks, owners[row]),
            Label{static_cast<PackedId>(row)});
  };
  if (!sparse_) {
    const auto fill = [&](Count block, const auto& send) {
      read_rows(block, [&](const Features& rows, Count at, Count rank, Label label) {
        send(rank, label,
             std::span(std::get<DenseMatrix>(rows).values).subspan(at * columns_, columns_));
      });
    };
    deal_in_order<float>(ranks, std::ssize(bounds) - 1, fill,
                         [&](Label label, std::span<const float> row) {
                           buckets_[bucket_of[label.row]].values.append(row);
                         });
    return;
  }
  struct Entry {
    std::int32_t index;
    float value;
  };
  std::vector<Entry> entries;
  const auto fill = [&](Count block, const auto& send) {
    read_rows(block, [&](const Features& rows, Count at, Count rank, Label label) {
      const auto& sparse = std::get<SparseMatrix>(rows);
      entries.clear();
      for (Count entry = sparse.offsets[at]; entry < sparse.offsets[at + 1]; ++entry)
        entries.push_back({sparse.indices[entry], sparse.values[entry]});
      send(rank, label, entries);
    });
  };
  deal_in_order<Entry>(ranks, std::ssize(bounds) - 1, fill,
                       [&](Label label, std::span<const Entry> row) {
                         Bucket& bucket = buckets_[bucket_of[label.row]];
                         for (const auto [index, value] : row) {
                           bucket.indices.push_back(index);
                           bucket.values.push_back(value);
                         }
                         bucket.ends.push_back(bucket.values.size());
                       });
}

std::vector<PackedId> DealtFeatures::make_buckets(const Communicator& ranks, const Graph& owned,
                                                  Count row_bytes) {
  const Count bucket_rows =
      std::clamp<Count>(MemoryBudget::spare_bytes() / 8, 1 << 22, 1 << 27) / row_bytes + 1;
  std::vector<PackedId> bucket_of(owned.size());
  for (Count part = 0; part < owned.rows(); ++part) {
    const bool has_buckets = columns_ > 0 && rank_of_part(ranks, part) == ranks.rank();
    for (auto rest = owned[part]; !rest.empty() && has_buckets;) {
      const auto rows = rest.first(std::min(bucket_rows, std::ssize(rest)));
      for (const PackedId row : rows) bucket_of[row] = narrow<PackedId>(buckets_.size());
      buckets_.push_back({rows});
      rest = rest.subspan(rows.size());
    }
    first_buckets_.push_back(std::ssize(buckets_));
  }
  return bucket_of;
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
