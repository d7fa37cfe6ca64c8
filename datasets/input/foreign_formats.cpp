#include "datasets/input/foreign_formats.h"

#include <vector>

#include "base/error.h"

namespace halognn {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
  const char* name;
  const char* remedy;
  std::vector<std::string_view> starts;
  std::vector<std::string_view> endings;
  std::string_view within;  // Tells apart the formats that share a container.
};

constexpr const char* as_csv = "save each sheet as CSV, and use --nodes and --edges";
constexpr const char* as_table =
    "give it to --nodes or --edges, as a file that is neither piped nor compressed as a whole";
constexpr const char* by_pandas = "read it with pandas, and use halognn.Graph.from_tables";
constexpr const char* by_networkx = "read it with networkx, and use halognn.Graph.from_networkx";
constexpr const char* as_arrays = "save its tensors as .npy files, as docs/data.md shows";
constexpr const char* unpack = "unpack it, and import what it holds";
constexpr std::string_view zip = "PK\3\4";
constexpr std::string_view hdf5 = "\x89HDF\r\n";

std::vector<ForeignFormat> binary_formats() {
  return {
      {"a MATLAB file",
       "read it with scipy.io.loadmat, and save the arrays with numpy.save or scipy.io.mmwrite",
       {"MATLAB 5.0 MAT-file", "MATLAB 7.3 MAT-file"},
       {".mat"}},
      {"an AnnData file, in HDF5",
       "read it with anndata.read_h5ad, and save X, the labels and the nonzero() of obsp's graph "
       "as x.npy, y.npy and edge_index.npy",
       {hdf5},
       {".h5ad"},
       "encoding-type"},
      {"an HDF5 file",
       "if halognn wrote it, train or partition it as it is; otherwise read it with h5py or "
       "anndata, and save the arrays with numpy.save",
       {hdf5},
       {".h5", ".hdf5"}},
      {"a Parquet file", as_table, {"PAR1\x15"}, {".parquet"}},
      {"an Arrow or Feather file", as_table, {"ARROW1\0"sv}, {".feather", ".arrow"}},
      {"a Feather file of version 1", by_pandas, {"FEA1\0"sv}},
      {"an Avro or ORC file", by_pandas, {"Obj\1", "ORC\n\6", "ORC\0"sv}, {".avro", ".orc"}},
      {"an SQLite database", by_pandas, {"SQLite format 3\0"sv}, {".sqlite"}},
      {"an Excel workbook", as_csv, {zip}, {".xlsx", ".xlsm"}, "xl/"},
      {"an Excel workbook", as_csv, {"\xD0\xCF\x11\xE0"}, {".xls"}},
      {"an OpenDocument spreadsheet", as_csv, {zip}, {".ods"}, "opendocument"},
      {"a pickle of PyTorch", as_arrays, {zip}, {".pt", ".pth"}, "data.pkl"},
      {"a pickle or a library's own dump",
       as_arrays,
       {"\x80\2", "\x80\3", "\x80\4", "\x80\5"},
       {".pkl", ".pickle", ".bin"}},
      {"a file of R",
       "save its tables with write.csv",
       {"X\n\0\0"sv, "RDX2\nX", "RDX3\nX"},
       {".rds", ".rdata"}},
      {"a single NumPy array", "import the folder that holds it", {"\x93NUMPY"}, {".npy"}},
      {"an archive",
       "name it as the source, ending in .zip, .npz or .tgz",
       {zip},
       {".zip", ".npz", ".tgz"}},
      {"a 7-Zip or RAR archive", unpack, {"7z\xBC\xAF", "Rar!\x1A"}, {".7z", ".rar"}},
      {"compressed, but not named so",
       "end its name in .bz2, .xz or .zst, as it fits",
       {"BZh91AY&SY",
        "\xFD"
        "7zXZ",
        "\x28\xB5\x2F\xFD"}}};
}

std::vector<ForeignFormat> text_formats() {
  return {{"a GraphML file", by_networkx, {"<?xml", "<graphml"}, {".graphml"}, "<graphml"},
          {"a GEXF file", by_networkx, {"<?xml", "<gexf"}, {".gexf"}, "<gexf"},
          {"RDF in a syntax that is not read",
           "convert it to N-Triples",
           {"<?xml", "<rdf:"},
           {".ttl", ".rdf", ".nq", ".n3"},
           "<rdf:"},
          {"a web page or other XML",
           "download the data itself, and save it as CSV",
           {"<?xml", "<!DOCTYPE", "<!doctype", "<html"}},
          {"a GML file", by_networkx, {"graph [", "graph\n[", "Creator \""}, {".gml"}, "node"},
          {"a Pajek file", by_networkx, {"*Vertices", "*vertices", "*Network"}},
          {"a Graphviz file",
           by_networkx,
           {"digraph ", "strict digraph ", "strict graph ", "graph {"},
           {".dot", ".gv"},
           "{"},
          {"a JSON file",
           by_pandas,
           {"{\"", "{\n", "{\r\n", "[{", "[\n", "[\r\n"},
           {".json", ".jsonl"}},
          {"a pointer of Git LFS", "run git lfs pull", {"version https://git-lfs"}}};
}

// The first that fits is named.
const std::vector<ForeignFormat>& foreign_formats() {
  static const std::vector<ForeignFormat> formats = [] {
    std::vector<ForeignFormat> all = binary_formats();
    std::ranges::move(text_formats(), std::back_inserter(all));
    return all;
  }();
  return formats;
}

[[noreturn]] void reject_format(const std::string& file, const ForeignFormat& format) {
  throw InputError("{} is {}, which is not read here; {}", file, format.name, format.remedy);
}

}  // namespace

void refuse_foreign_signature(const std::string& file, std::string_view head) {
  if (head.starts_with("\xEF\xBB\xBF")) head.remove_prefix(3);
  const auto starts = [&](std::string_view start) { return head.starts_with(start); };
  for (const ForeignFormat& format : foreign_formats()) {
    if (std::ranges::any_of(format.starts, starts) && contains(head, format.within))
      reject_format(file, format);
  }
}

void refuse_foreign_ending(const std::string& file, std::string_view ending) {
  for (const ForeignFormat& format : foreign_formats()) {
    if (std::ranges::count(format.endings, ending) > 0) reject_format(file, format);
  }
}

}  // namespace halognn
