// libFuzzer's entry for every parser; HALOGNN_FUZZ_TARGET names one. An input is the target's
// files, joined by a marker. Anything but a result or an InputError is a fault.
#include <cstdlib>
#include <map>

#include "base/error.h"
#include "base/files/pending_output.h"
#include "datasets/import.h"
#include "model/files/safetensors.h"
#include "program/formula.h"
#include "program/layouts.h"
#include "program/plan.h"
#include "program/rewrites.h"
#include "program/row_demand.h"

namespace halognn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view marker = "\n=====\n";

// tests/fuzz/seeds.py writes the files in this order.
const std::map<std::string, std::vector<std::string>> files_of_target{
    {"arrays",
     {"edge_index.npy", "x.npy", "y.npy", "train_mask.npy", "test_idx.npy", "edge_type.npy",
      "node_names.npy", "edge_attr.npy"}},
    {"csr",
     {"adj_indptr.npy", "adj_indices.npy", "adj_shape.npy", "labels_indptr.npy",
      "labels_indices.npy", "labels_shape.npy"}},
    {"scipy",
     {"format.npy", "shape.npy", "data.npy", "row.npy", "col.npy", "indptr.npy", "indices.npy"}},
    {"archive", {"graph.npz"}},
    {"edge_list", {"graph.txt"}},
    {"matrix_market", {"graph.mtx"}},
    {"metis", {"graph.graph"}},
    {"n_triples", {"a.nt", "trainingSet.tsv", "testSet.tsv"}},
    {"linqs", {"a.content", "a.cites"}},
    {"pubmed", {"a.paper.tab", "a.cites.tab"}},
    {"ogb",
     {"raw/num-node-list.csv", "raw/num-edge-list.csv", "raw/edge.csv", "raw/edge-feat.csv",
      "raw/node-label.csv", "split/species/train.csv", "raw/node-feat.csv"}},
    {"graphsaint", {"role.json", "class_map.json", "feats.npy", "adj_full.npz"}},
    {"reddit", {"reddit_data.npz", "reddit_graph.npz"}},
    {"tables", {"edges/1.csv", "nodes.csv", "edges/2.csv"}},
    {"safetensors", {"model.safetensors"}}};

// Whatever the parser accepts, the planner must plan.
void plan_formula(std::string_view text, bool sparse, bool trains) {
  constexpr Count width = 4;
  Builder builder({.features = width, .trains = trains, .input_dropout = 0.5F});
  const Value first = builder.input_of(0);
  builder.end_layer(builder.linear(first, builder.matrix("first", first, width, 1)));
  const Value output = build_formula(builder, {text, 1, {}}, {width, 0.5F});
  builder.end_layer(builder.add({output, builder.input_of(1)}));
  Program program = std::move(builder).finish();
  sparse &= program.takes_sparse_features();
  program = rewritten(std::move(program), sparse, trains);
  program = demanded(program, Goal::loss, demanded_sets(program));
  choose_layouts(program, {trains, true});
  Programs programs;
  (trains ? programs.training : programs.exact) = std::move(program);
  const Plans plans =
      plans_of(programs, {.trains = trains, .rows = [](const RowSet& /*rows*/) { return 9; }});
  if (to_text(plans, {}).empty()) throw std::logic_error("the plan has no text");
}

void parse(const std::string& target, std::string_view input) {
  // Low bits of the size vary the flags.
  const auto flag = [size = input.size()](unsigned bit) { return (size >> bit & 1U) != 0; };
  if (target == "formula") return plan_formula(input, flag(0), !flag(1));
  const std::vector<std::string>& names = files_of_target.at(target);
  const ScratchFolder folder(fs::temp_directory_path());
  for (const std::string& name : names) {
    const std::size_t end = name == names.back() ? std::string_view::npos : input.find(marker);
    fs::create_directories((folder.path() / name).parent_path());
    OutputFile(folder.path() / name).write(input.substr(0, end));
    if (end == std::string_view::npos) break;
    input.remove_prefix(end + marker.size());
  }
  if (target == "safetensors") return void(read_safetensors(folder.path() / names[0]));

  ImportOptions options{
      .undirected = flag(0), .drop_dangling = flag(1), .scratch_parent = folder.path()};
  if (flag(2)) options.split = {0.5, 0.25, 0.25};
  options.add_inverses = !flag(0) && flag(5);
  if (target == "tables") {
    if (flag(6)) options.tables.edge_feature_columns = {"w*"};
    options.tables.edges = {folder.path() / "edges"};
    if (fs::exists(folder.path() / "nodes.csv"))
      options.tables.nodes = {folder.path() / "nodes.csv"};
    if (flag(3) && flag(4)) options.tables.label_separator.push_back(';');
    if (flag(3) && !flag(4)) options.tables.label_columns = {"l*"};
  } else {
    options.source = names.size() == 1 ? folder.path() / names[0] : folder.path();
  }
  const Dataset dataset = import_dataset(options, [](const std::string& /*note*/) {});
  const Count nodes = dataset.nodes.size();
  const Features features = collected(dataset.features, nodes);
  const auto* dense = std::get_if<DenseMatrix>(&features);
  if (!has_shape(dataset.graph.read(0, dataset.graph.rows()).rows, nodes, nodes) ||
      summarise(dataset).nodes != nodes ||
      (dense != nullptr && std::ssize(dense->values) != nodes * dense->columns)) {
    throw std::logic_error("the dataset's parts differ in size");
  }
}

}  // namespace
}  // namespace halognn

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const char* target = std::getenv("HALOGNN_FUZZ_TARGET");
  try {
    halognn::parse(target == nullptr ? "tables" : target,
                   {reinterpret_cast<const char*>(data), size});
  } catch (const halognn::InputError&) {
    return 0;
  }
  return 0;
}
