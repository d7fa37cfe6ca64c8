#include "graph/stored_parts.h"

#include <fmt/format.h>

#include "base/shallow_json.h"

namespace halognn {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClassCounts, train, valid, test)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, isolated, unlabelled, loops, repeats, one_way, classes)

namespace {

void read_sparse_blocks(const Hdf5Reader& file, Count rows, Count columns,
                        const std::function<void(Features)>& visit) {
  const Hdf5Array values(file, "features");
  const Hdf5Array indices(file, "feature_columns");
  const std::vector<Count> offsets = file.read<Count>("feature_columns_offsets");
  file.require(are_offsets(offsets, rows, indices.size()), "feature_columns");
  file.require(values.size() == indices.size(), "features");
  const std::vector<GlobalId> bounds =
      cut_rows(rows, block_values, [&](GlobalId row) { return row + offsets[row]; });
  for (std::size_t run = 1; run < bounds.size(); ++run) {
    const Count first = offsets[bounds[run - 1]];
    const Count count = offsets[bounds[run]] - first;
    SparseMatrix block{columns,
                       {offsets.begin() + bounds[run - 1], offsets.begin() + bounds[run] + 1},
                       indices.read<std::int32_t>(first, count),
                       values.read<float>(first, count)};
    for (Count& offset : block.offsets) offset -= first;
    file.require(all_below(block.indices, columns), "feature_columns");
    visit(std::move(block));
  }
}

FeatureNames names_in(const nlohmann::json& dataset, const std::string& kind, Count features) {
  FeatureNames names{dataset.at(kind + "_names"),
                     dataset.value(kind + "_widths", std::vector<Count>{})};
  if (std::ssize(names.names) == features) names.widths.assign(features, 1);
  if (names.widths.size() != names.names.size() || !all_below(names.widths, features + 1) ||
      std::accumulate(names.widths.begin(), names.widths.end(), Count{0}) != features)
    names.widths.clear();
  return names;
}

}  // namespace

void write_header(Hdf5Writer& file, StoredFormat format, const DatasetSummary& summary,
                  nlohmann::json header) {
  header["format"] = format.name;
  header["version"] = format.version;
  header["dataset"] = {{"nodes", summary.nodes},
                       {"edges", summary.edges},
                       {"features", summary.features},
                       {"train", summary.train},
                       {"valid", summary.valid},
                       {"test", summary.test},
                       {"class_names", summary.class_names},
                       {"fingerprint", summary.fingerprint},
                       {"multi_label", summary.multi_label},
                       {"weighted", summary.weighted},
                       {"negative_edge", summary.negative_edge},
                       {"feature_names", summary.feature_names.names},
                       {"feature_widths", summary.feature_names.widths},
                       {"edge_type_names", summary.edge_type_names}};
  if (summary.edge_features > 0) {
    header["dataset"]["edge_features"] = summary.edge_features;
    header["dataset"]["edge_feature_names"] = summary.edge_feature_names.names;
    header["dataset"]["edge_feature_widths"] = summary.edge_feature_names.widths;
  }
  if (summary.profile) header["dataset"]["profile"] = *summary.profile;
  if (summary.constant_features) header["dataset"]["constant_features"] = true;
  if (summary.import_flags) header["dataset"]["import_flags"] = *summary.import_flags;
  const std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  file.write("header", std::vector<char>(text.begin(), text.end()));
}

nlohmann::json read_header(const Hdf5Reader& file, StoredFormat format) {
  if (!file.has("header")) file.reject(fmt::format("is not a {}", format.name));
  const std::vector<char> text = file.read<char>("header");
  nlohmann::json header = parse_shallow_json({text.data(), text.size()});
  file.require(header.is_object(), "header");
  if (const std::string found = header.value("format", "file of another program");
      found != format.name) {
    file.reject(fmt::format("is a {}, not a {}", found, format.name));
  }
  if (const int version = header.value("version", 0); version > format.version) {
    file.reject(fmt::format("has format version {} and needs a newer halognn (this one reads {})",
                            version, format.version));
  }
  return header;
}

DatasetSummary summary_in(const nlohmann::json& header) {
  const nlohmann::json& dataset = header.at("dataset");
  DatasetSummary summary{.nodes = dataset.at("nodes"),
                         .edges = dataset.at("edges"),
                         .features = dataset.at("features"),
                         .train = dataset.at("train"),
                         .valid = dataset.at("valid"),
                         .test = dataset.at("test"),
                         .class_names = dataset.at("class_names"),
                         .fingerprint = dataset.at("fingerprint")};
  if (header.at("version") == 1) return summary;
  dataset.at("multi_label").get_to(summary.multi_label);
  dataset.at("weighted").get_to(summary.weighted);
  dataset.at("negative_edge").get_to(summary.negative_edge);
  summary.feature_names = names_in(dataset, "feature", summary.features);
  dataset.at("edge_type_names").get_to(summary.edge_type_names);
  if (dataset.contains("edge_features")) {
    dataset.at("edge_features").get_to(summary.edge_features);
    summary.edge_feature_names = names_in(dataset, "edge_feature", summary.edge_features);
  }
  if (dataset.contains("profile")) summary.profile = dataset.at("profile").get<Profile>();
  summary.constant_features = dataset.value("constant_features", false);
  if (dataset.contains("import_flags"))
    summary.import_flags = dataset.at("import_flags").get<FlagValues>();
  return summary;
}

FeatureStream stream_features(const Hdf5Reader& file, Count rows, Count columns) {
  const Count size = Hdf5Array(file, "features").size();
  if (file.has("feature_columns")) {
    return {columns, size, [&file, rows, columns](const auto& visit) {
              read_sparse_blocks(file, rows, columns, visit);
            }};
  }
  file.require(size == rows * columns, "features");
  return {.columns = columns, .blocks = [&file, size, columns](const auto& visit) {
            const Hdf5Array values(file, "features");
            const Count step = rows_per_block(columns) * columns;
            for (Count first = 0; first < size; first += step)
              visit(DenseMatrix{columns, values.read<float>(first, std::min(step, size - first))});
          }};
}

void write_nodes(Hdf5Writer& file, const NodeData& nodes, const FeatureStream& features) {
  file.write("features", features.non_zeros.value_or(nodes.size() * features.columns),
             features.values());
  if (features.non_zeros) {
    file.write("feature_columns_offsets", nodes.size() + 1, features.offsets());
    file.write("feature_columns", *features.non_zeros, features.indices());
  }
  file.write("labels", nodes.labels);
  if (nodes.label_columns > 0) file.write("answers", nodes.answers);
  file.write("splits", nodes.splits);
  if (nodes.names.rows() > 0) write_csr(file, "names", nodes.names);
}

NodeData read_nodes(const Hdf5Reader& file, Count rows, const DatasetSummary& summary) {
  NodeData nodes{.labels = file.read<std::int32_t>("labels"),
                 .splits = file.read<std::uint8_t>("splits")};
  const auto is_label = [&](auto label) {
    return label >= unlabelled && label < summary.classes();
  };
  file.require(nodes.size() == rows && std::ranges::all_of(nodes.labels, is_label), "labels");
  file.require(std::ssize(nodes.splits) == rows, "splits");
  if (summary.multi_label) {
    nodes.label_columns = summary.classes();
    nodes.answers = file.read<std::uint8_t>("answers");
    file.require(std::ssize(nodes.answers) == rows * nodes.label_columns, "answers");
  }
  if (file.has("names")) {
    nodes.names = {file.read<Count>("names_offsets"), file.read<char>("names")};
    file.require(are_offsets(nodes.names.offsets, rows, std::ssize(nodes.names.entries)), "names");
  }
  return nodes;
}

}  // namespace halognn
