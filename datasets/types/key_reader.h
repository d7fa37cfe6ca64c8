// Turns the cells of a foreign key into edges, from each row to the node that it names.
// A blank, or a word such as NULL that is no id of the target's, gives no edge and is counted.
#pragma once

#include "datasets/columns/cell_store.h"
#include "datasets/tables/endpoints.h"

namespace halognn {

class KeyReader {
 public:
  KeyReader(std::string column, KnownNodes targets, bool drop_dangling, EdgeList& edges)
      : column_(std::move(column)),
        targets_(std::move(targets)),
        unknown_(targets_, drop_dangling, DanglingEdges::Side::target),
        edges_(edges) {}
  KeyReader(const KeyReader&) = delete;
  KeyReader& operator=(const KeyReader&) = delete;

  void read(GlobalId source, const StoredRow& row, std::string_view id);
  void finish(const Notify& notify) const;

 private:
  std::string column_;
  KnownNodes targets_;
  UnknownIds unknown_;
  EdgeList& edges_;
  Count blanks_ = 0;
  std::string first_blank_;     // These two have a place and a value.
  std::string first_doubtful_;  // A word such as NA, which among other words may be an id.
  bool has_words_ = false;
};

}  // namespace halognn
