// Makes a graph's links the dataset's examples, and takes the held-out ones out of the graph.
#pragma once

#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// A link is a distinct pair that edges join, so it leaves with its reverses and repeats. Validation
// links do not return for the test. Without any split, all links are for training. A drawn split
// goes by a hash of the seed and the two ids, so few links change theirs when the graph grows.
// `origin` is how messages name the edges.
void split_links(RawDataset& raw, const ImportOptions& options, const std::string& origin,
                 const Notify& notify);

// The place of --link-type among the types of edge.
std::optional<std::int32_t> chosen_link_type(const Dataset& dataset, const ImportOptions& options,
                                             const std::string& origin);

}  // namespace halognn
