#include "graph/edge_list.h"

namespace halognn {

EdgeData SpooledEdgeData::read(Count first, Count edges) const {
  return {weights.empty() ? std::vector<float>() : weights.read(first, edges),
          types.empty() ? std::vector<std::int32_t>() : types.read(first, edges),
          {feature_columns, features.read(first * feature_columns, edges * feature_columns)}};
}

void SpooledEdgeData::append(const EdgeData& from) {
  weights.append(from.weights);
  types.append(from.types);
  feature_columns = from.features.columns;
  features.append(from.features.values);
}

void SpooledEdgeData::append(const EdgeData& from, Count edge) {
  if (!from.weights.empty()) weights.push_back(from.weights[edge]);
  if (!from.types.empty()) types.push_back(from.types[edge]);
  feature_columns = from.features.columns;
  features.append(from.features_of(edge));
}

Blocks<EdgeBatch> EdgeList::batches() const {
  return [this, edges = size(), step = rows_per_block(2 + data.width())](const auto& visit) {
    for (Count first = 0; first < edges; first += step) {
      const Count count = std::min(step, edges - first);
      visit({ends.read(first, count), data.read(first, count)});
    }
  };
}

Blocks<EdgeBatch> EdgeList::drain() {
  return [this](const auto& visit) {
    Count done = 0;
    batches()([&](EdgeBatch batch) {
      done += batch.size();
      ends.release_before(done);
      data.weights.release_before(done);
      data.types.release_before(done);
      data.features.release_before(done * data.feature_columns);
      visit(std::move(batch));
    });
  };
}

void EdgeList::keep(const std::function<bool(const EdgeBatch&, Count)>& test) {
  EdgeList kept{.data = {.feature_columns = data.feature_columns}};
  drain()([&](const EdgeBatch& batch) {
    for (Count at = 0; at < batch.size(); ++at) {
      if (!test(batch, at)) continue;
      kept.ends.push_back(batch.ends[at]);
      kept.data.append(batch.data, at);
    }
  });
  *this = std::move(kept);
}

void EdgeList::add_reverses(const std::function<bool(Count edge)>& wants) {
  Count edge = 0;
  batches()([&](const EdgeBatch& batch) {
    for (Count at = 0; at < batch.size(); ++at, ++edge) {
      if (!wants(edge) || batch.ends[at].source == batch.ends[at].destination) continue;
      ends.push_back(batch.ends[at].reversed());
      data.append(batch.data, at);
    }
  });
}

}  // namespace halognn
