#include "datasets/tables/listed_nodes.h"

#include "base/error.h"
#include "datasets/features.h"
#include "datasets/labels/label_twin.h"

namespace halognn {
namespace {

struct FooterIsNode : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The file's array, unless it holds a SciPy matrix.
std::optional<NpyArray> dense_array_in(const Source& source) {
  if (source.kind() != Source::Kind::file && is_scipy_matrix(ArraySet(source))) return std::nullopt;
  if (source.members().size() != 1) {
    throw InputError(
        "{} holds {} arrays; save the features alone, with numpy.save or scipy.sparse.save_npz",
        source.name(), source.members().size());
  }
  return source.array(source.members()[0]);
}

// The file's features follow any that the node table gave.
void add_feature_file(const ImportOptions& options, IdIndex& ids, std::string& file,
                      Dataset& dataset) {
  const std::string name = options.tables.features;
  const Source source(options.file(name), options.scratch_parent);
  const std::optional<NpyArray> dense = dense_array_in(source);
  ArraySet arrays(source);
  const DescribedNodes described =
      dense ? features_in(*dense) : features_in(take_scipy_matrix(arrays));
  if (file.empty()) {
    dataset.nodes = NodeData::blank(described.nodes);
    for (Count row = 0; row < described.nodes; ++row) ids.insert(std::to_string(row));
    file = fmt::format("{}, with {} rows from 0,", name, described.nodes);
  }
  if (described.nodes != dataset.nodes.size()) {
    throw InputError(
        "{} has {} rows, and {} has {}; give one row of features a node, in that order", name,
        described.nodes, file, dataset.nodes.size());
  }
  if (dense) refuse_label_twin(*dense, dataset, options);
  if (dataset.features.columns > 0)
    dataset.feature_names.add("--features", described.features.columns);
  dataset.features = side_by_side(dataset.features, described.features);
}

}  // namespace

RawDataset Footers::settle(const std::function<RawDataset(Footers&)>& read, const Notify& notify) {
  for (Footers footers;;) {
    try {
      return read(footers);
    } catch (const FooterIsNode& node) {
      notify(fmt::format("an edge names {}, so it is a node; starting again", quote(node.what())));
      footers.nodes_.insert(node.what());
    }
  }
}

FooterTest Footers::test() {
  return [this](std::string_view text) {
    skipped_.emplace(text);
    return nodes_.contains(text);
  };
}

void Footers::hear_of(std::string_view id) const {
  if (skipped_.contains(id) && !nodes_.contains(id)) throw FooterIsNode(std::string(id));
}

ListedNodes read_listed_nodes(Table* table, const ImportOptions& options, Footers& footers,
                              Dataset& dataset, std::string& file, const Notify& notify) {
  const TableOptions& flags = options.tables;
  ListedNodes listed;
  if (table != nullptr) {
    listed = read_node_table(*table, options, footers.test(), dataset, notify);
    file = flags.nodes.size() == 1 ? flags.nodes[0].string() : "the node table";
  }
  if (!flags.features.empty()) add_feature_file(options, listed.ids, file, dataset);
  return listed;
}

void refuse_unnamed_totals(const std::vector<std::pair<GlobalId, std::string>>& totals,
                           const RawDataset& raw) {
  if (totals.empty()) return;
  const NodeData& nodes = raw.dataset.nodes;
  std::vector<bool> named(nodes.size());
  raw.edges.ends.for_each(
      [&](Count /*edge*/, Ends ends) { named[ends.source] = named[ends.destination] = true; });
  for (const auto& [row, place] : totals) {
    if (named[row]) continue;
    throw InputError("{}: {} has no label and no edge, so it seems to be a total; delete the row",
                     place, quote(nodes.id_of(row, row)));
  }
}

}  // namespace halognn
