// What a reader makes of its files: the nodes, and the edges as they were listed.
#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "base/notify.h"
#include "graph/dataset.h"

namespace halognn {

// Says where in a file the reader is. Only a message calls it.
using Place = std::function<std::string()>;
using PlaceOfRow = std::function<std::string(Count row)>;

// When some nodes or edges came, with NaN for one that has no time. They may end early.
struct Times {
  Spool<double> values;
  bool are_dates = false;  // They are then days, as in datasets/columns/shown_date.h.
  std::string origin;      // The file and the column, for messages.
  double first = HUGE_VAL;
  double last = -HUGE_VAL;

  [[nodiscard]] std::string shown(double time) const;
};

struct RawDataset {
  Dataset dataset;  // Without its graph and edge data.
  EdgeList edges;
  bool undirected = false;  // The format leaves out the reverses of its edges.
  // These two follow the edges, if a table gives them. They lack any reverses that were added.
  NodeData edge_labels;
  Spool<std::uint8_t> edge_splits;
  bool has_given_pairs = false;  // The dataset already has the links to learn and to score.
  // With types of node, each type's features, in place of the dataset's. It may be empty if no
  // type has any.
  std::vector<FeatureStream> type_features;
  // These two are read only for a split by time.
  Times node_times;
  Times edge_times;
};

// Reads times or splits that may end early, with `padding` for those past the end.
template <class T>
std::vector<T> read_padded(const Spool<T>& values, Count first, Count count, T padding) {
  first = std::min(first, values.size());
  std::vector<T> some = values.read(first, std::min(count, values.size() - first));
  some.resize(count, padding);
  return some;
}

// How many nodes there are, and what says so.
struct NodeCount {
  Count nodes = 0;
  std::string witness;
};

// Refuses more nodes than ids can number, or than memory can hold a few values for.
void require_node_memory(Count nodes, const std::string& place);
// A count that only a header claims would otherwise be allocated. `entries` are those read.
void require_plausible_nodes(Count nodes, Count entries, const std::string& place);

// Those that the dataset keeps for a later import.
FlagValues& flags_of(Dataset& dataset);
// The first column that gives a type of node its ids decides. One of text has no `given` type.
void note_id_type(Dataset& dataset, const std::string& node_type, const std::string& given);

// For formats that count nodes from 1: predictions then use the file's numbers.
NodeData nodes_counted_from_one(Count count);

// These refuse what is not a finite float32.
float checked_weight(double weight, const Place& place);
float parse_weight(std::string_view text, const Place& place);

}  // namespace halognn
