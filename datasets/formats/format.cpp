#include "datasets/formats/format.h"

#include "base/error.h"

namespace halognn {
namespace {

constexpr const char* export_tables =
    "save the nodes and edges as CSV, and use --nodes and --edges";
constexpr const char* export_arrays = "save its tensors as .npy files, as docs/importing.md shows";

void refuse_by_ending(const Source& source) {
  const auto refuse = [&](Source::Endings endings, const char* what, const char* remedy) {
    if (!source.has(endings)) return;
    throw InputError("{} is {}; {}", source.name_of(source.matching(endings)[0]), what, remedy);
  };
  refuse({".ttl", ".rdf", ".nq", ".n3"}, "RDF in a syntax that is not read",
         "convert it to N-Triples");
  refuse({".pt", ".pth", ".pkl", ".pickle", ".bin"}, "a pickle or a library's own dump",
         export_arrays);
  refuse({".xlsx", ".xls", ".ods", ".parquet"}, "a table, but not in text", export_tables);
  refuse({".graphml", ".gexf", ".gml", ".json"}, "in a graph format that is not read",
         export_tables);
  refuse({".h5"}, "an HDF5 file", "if halognn wrote it, train or partition it as it is");
  if (source.kind() != Source::Kind::file) {
    refuse({".npz", ".zip", ".tgz"}, "an archive", "name it as the source");
    return;
  }
  refuse({".npy"}, "a single array", "import the folder that holds it");
}

}  // namespace

const Format& format_of(const Source& source) {
  for (const Format* format :
       {&ogb_format, &reddit_format, &graphsaint_format, &arrays_format, &linqs_format,
        &pubmed_format, &matrix_market_format, &metis_format, &n_triples_format}) {
    if (format->recognises(source)) return *format;
  }
  refuse_by_ending(source);
  if (edge_list_format.recognises(source)) return edge_list_format;
  throw InputError(
      "{} holds no graph in a known format; give tables with --nodes and --edges, or arrays as "
      "edge_index.npy, x.npy and y.npy",
      source.name());
}

}  // namespace halognn
