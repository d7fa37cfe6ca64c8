// Edges with an end that is no node.
#pragma once

#include <map>

#include "datasets/ids/id_index.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// `pairs` has each edge's source and destination, in turn. Refuses, or else drops, the edges with
// an end that is not a row.
EdgeList edges_between_rows(const Blocks<std::vector<GlobalId>>& pairs, const SpooledEdgeData& data,
                            const NodeCount& count, const PlaceOfRow& place_of, bool drop,
                            const Notify& notify);

// A number that has lost digits in a float, such as 1.29403E+18.
bool is_rounded_number(std::string_view id);

// Edges to a node that the node file lacks. They are an error unless the user drops them. Where
// the files number or spell their ids differently, dropping would hide that, so it is refused.
class DanglingEdges {
 public:
  // Which of an edge's ends are nodes of that file.
  enum class Side { both, source, target };

  DanglingEdges(bool drop, std::string node_file, Side side = Side::both)
      : drop_(drop), side_(side), node_file_(std::move(node_file)) {}

  void add(std::string_view id, const Place& place);
  // Call one of these once all edges are read. Nodes without `ids` are numbered from 0.
  void settle(const EdgeList& kept, const IdIndex& ids, const Notify& notify) const;
  void settle(const EdgeList& kept, Count nodes, const Notify& notify) const;
  // Refuses unknown ids that are only spelt otherwise among the `ids`. settle() calls it too.
  void refuse_other_spellings(const IdIndex& ids) const;

 private:
  struct Numbering {
    Count first_id;
    Count nodes;
    GlobalId first_row;
    GlobalId last_row;
  };

  void refuse_shift(const EdgeList& kept, const Numbering& numbering) const;
  void refuse_or_drop(Count kept, const Notify& notify) const;

  bool drop_;
  Side side_;
  std::string node_file_;
  std::string first_;
  Count count_ = 0;
  std::map<std::string, std::string, std::less<>> places_;  // Of the first unknown ids.
};

}  // namespace halognn
