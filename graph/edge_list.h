// Edges in any order, however many there are.
#pragma once

#include "base/memory/spool.h"
#include "graph/edge_data.h"

namespace halognn {

// An EdgeData that may be on disk.
struct SpooledEdgeData {
  Spool<float> weights;
  Spool<std::int32_t> types;
  Count feature_columns = 0;
  Spool<float> features;

  // How many numbers each edge has.
  [[nodiscard]] Count width() const {
    return (weights.empty() ? 0 : 1) + (types.empty() ? 0 : 1) + feature_columns;
  }
  [[nodiscard]] EdgeData read(Count first, Count edges) const;
  void append(const EdgeData& from);
  void append(const EdgeData& from, Count edge);
};

struct Ends {
  PackedId source;
  PackedId destination;

  [[nodiscard]] Ends reversed() const { return {destination, source}; }
};

struct EdgeBatch {
  std::vector<Ends> ends;
  EdgeData data;

  [[nodiscard]] Count size() const { return std::ssize(ends); }
};

struct EdgeList {
  Spool<Ends> ends;
  SpooledEdgeData data;

  [[nodiscard]] Count size() const { return ends.size(); }
  void add(GlobalId source, GlobalId destination) {
    ends.push_back({narrow<PackedId>(source), narrow<PackedId>(destination)});
  }
  // They refer to this list, and cover the edges that it has now.
  [[nodiscard]] Blocks<EdgeBatch> batches() const;
  // The same, for a last pass: it frees the edges as it goes.
  [[nodiscard]] Blocks<EdgeBatch> drain();
  // Keeps the edges that pass test(batch, place in the batch).
  void keep(const std::function<bool(const EdgeBatch&, Count)>& test);
  // Adds the reverse of each edge that `wants` one, with the same data. A loop has none.
  void add_reverses(const std::function<bool(Count edge)>& wants);
};

}  // namespace halognn
