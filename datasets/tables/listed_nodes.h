// The nodes that a table and a feature file list, before any edge is read.
#pragma once

#include "datasets/tables/node_table.h"

namespace halognn {

// A table's last row may look like a total or a remark, and only an edge shows that it is a node.
class Footers {
 public:
  // Calls read(footers), and again whenever a skipped row has turned out to be a node.
  static RawDataset settle(const std::function<RawDataset(Footers&)>& read, const Notify& notify);

  [[nodiscard]] FooterTest test();
  // For KnownNodes::on_unknown.
  void hear_of(std::string_view id) const;

 private:
  std::set<std::string, std::less<>> skipped_;
  std::set<std::string, std::less<>> nodes_;
};

// Sets the dataset's nodes from the options' table, which may be null, and feature file. `file` is
// set to how messages name them, unless there is neither.
ListedNodes read_listed_nodes(Table* table, const ImportOptions& options, Footers& footers,
                              Dataset& dataset, std::string& file, const Notify& notify);

// `totals` are ListedNodes::possible_totals, with the dataset's rows.
void refuse_unnamed_totals(const std::vector<std::pair<GlobalId, std::string>>& totals,
                           const RawDataset& raw);

}  // namespace halognn
