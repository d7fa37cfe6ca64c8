// Labels that come as numbers: one class a node, a 0 or 1 for each of several labels, or targets.
#pragma once

#include "datasets/import_options.h"
#include "datasets/input/npy.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// Makes the nodes multi-label and all unlabelled.
void start_label_columns(NodeData& nodes, Count columns, const std::string& origin);

struct LabelMatrix {
  Blocks<std::vector<double>> values;  // `columns` for each node.
  Count columns;
  PlaceOfRow place_of;
};

void set_labels(Dataset& dataset, const LabelMatrix& labels, const LabelOptions& options,
                const Notify& notify);
// It may hold text too.
void set_labels(Dataset& dataset, const NpyArray& array, const LabelOptions& options,
                const Notify& notify);

// Label columns of which no node has two are one-hot, and become classes. A row of zeros is then no
// label. With --labels-as-given, such a row keeps them as several labels a node.
void collapse_one_hot(NodeData& nodes, const LabelOptions& options, const Notify& notify);

}  // namespace halognn
