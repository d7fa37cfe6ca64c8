#include "datasets/import.h"

#include "base/error.h"
#include "base/text.h"
#include "datasets/array_dataset.h"
#include "datasets/edge_list.h"
#include "graph/direction.h"

namespace halognn {
namespace {

Dataset read_source(const std::filesystem::path& source, const Notify& notify) {
  if (!std::filesystem::exists(source)) {
    throw InputError("{} does not exist; give a folder of .npy files, an .npz file or an edge list",
                     source.string());
  }
  const std::string extension = lower_case(source.extension().string());
  if (std::filesystem::is_directory(source) || extension == ".npz" || extension == ".zip") {
    return read_array_dataset(source, notify);
  }
  if (extension == ".npy") {
    throw InputError("{} is a single array; import the folder that holds it", source.string());
  }
  if (extension == ".h5") {
    throw InputError("{} is an HDF5 file; if halognn wrote it, train or partition it as it is",
                     source.string());
  }
  return read_edge_list(source, notify);
}

}  // namespace

Dataset import_dataset(const std::filesystem::path& source, bool make_undirected,
                       const Notify& notify) {
  Dataset dataset = read_source(source, notify);
  const Count given = dataset.graph.size();
  const Count repeats = count_repeated_edges(dataset.graph);
  if (make_undirected) {
    dataset.graph = undirected(dataset.graph);
    notify(fmt::format("read {} edges, merged {} repeats and added {} reverses", given, repeats,
                       dataset.graph.size() - (given - repeats)));
    return dataset;
  }
  if (repeats > 0) notify(fmt::format("{} edges repeat another; each counts again", repeats));
  if (const Count one_way = count_one_way_edges(dataset.graph); one_way > 0) {
    notify(
        fmt::format("{} of {} edges ({:.1f}%) run one way only; --undirected adds their reverses",
                    one_way, given, 100 * ratio(one_way, given)));
  }
  return dataset;
}

}  // namespace halognn
