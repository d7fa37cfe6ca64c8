// DGL's Reddit archive. Nodes keep the file's order, as in PyG; DGL renumbers them.
#include "base/error.h"
#include "datasets/features.h"
#include "datasets/formats/format.h"
#include "datasets/labels/label_arrays.h"
#include "datasets/splits.h"

namespace halognn {
namespace {

constexpr const char* reddit_name = "DGL's Reddit archive";

RawDataset read_reddit(Source& source, const ImportOptions& options, const Notify& notify) {
  const std::string graph_member =
      source.require({"reddit_graph.npz", "reddit_self_loop_graph.npz"}, reddit_name);
  const Source data_file = source.nested(source.require({"reddit_data.npz"}, reddit_name));
  ArraySet data(data_file);
  RawDataset raw;
  Dataset& dataset = raw.dataset;
  features_in(data.require({"feature"})).start(dataset);
  set_labels(dataset, data.require({"label"}), options.labels, notify);

  const NpyArray types = data.require({"node_types"});
  types.require_one_each(dataset.nodes.size(), "split", "nodes");
  GlobalId row = 0;
  const Place place = [&] { return fmt::format("{}, row {}", types.origin(), row); };
  for (const std::int64_t type : types.integers()) {
    if (type < 0 || type > std::ssize(all_splits)) {
      throw InputError("{}: {} is no split; use 1 for training, 2 for validation and 3 for test",
                       place(), type);
    }
    if (type > 0) add_to_split(dataset, all_splits[type - 1], row, place);
    ++row;
  }

  const Source graph_file = source.nested(graph_member);
  ArraySet graph(graph_file);
  raw.edges = edges_of(take_scipy_matrix(graph), {dataset.nodes.size(), data_file.name()}, notify);
  raw.edges.data = {};  // Neither library reads the values.
  return raw;
}

}  // namespace

const Format reddit_format{
    reddit_name,
    [](const Source& source) {
      return source.has({"reddit_data.npz", "reddit_graph.npz", "reddit_self_loop_graph.npz"});
    },
    read_reddit, true};

}  // namespace halognn
