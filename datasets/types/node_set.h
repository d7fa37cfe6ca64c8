// The nodes of one type. Its tables are joined by id. Without any table, the nodes are the ids
// that edges and keys name.
#pragma once

#include "datasets/tables/node_table.h"
#include "datasets/types/declarations.h"

namespace halognn {

struct NodePart {
  const DeclaredTable* table;
  Dataset data;
  ListedNodes listed;
  std::string file;
  std::vector<GlobalId> rows;  // Those of its nodes in the set.
};

struct NodeSet {
  std::string name;
  IdIndex ids;
  std::vector<NodePart> parts;
  std::string file;  // How messages name its tables.

  // These two are set once all edges are read. Without tables, the ids are then sorted, so that
  // their order does not depend on that of the edges.
  GlobalId first_row = 0;
  std::vector<std::int32_t> places;

  void add(NodePart part, const Notify& notify);
  // Appends the nodes' names, and gives them those rows.
  void place_after(TextColumn& names);
  [[nodiscard]] PackedId dataset_row(GlobalId row) const {
    return narrow<PackedId>(first_row + (places.empty() ? row : places[row]));
  }
  // A node that a table lacks has blanks in its columns. A column that several have must agree.
  [[nodiscard]] FeatureStream features(FeatureNames& names) const;
};

}  // namespace halognn
