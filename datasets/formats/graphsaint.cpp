// A GraphSAINT folder (Zeng et al. 2020). Its adj_train.npz serves sampling, and is not read.
// The features stay as they are, though GraphSAINT's own code standardises them.
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/numbers.h"
#include "base/shallow_json.h"
#include "datasets/features.h"
#include "datasets/formats/format.h"
#include "datasets/labels/label_arrays.h"
#include "datasets/splits.h"

namespace halognn {
namespace {

constexpr const char* graphsaint_name = "a GraphSAINT folder";

nlohmann::json json_object_in(const Source& source, const std::string& member) {
  const FileBytes file = source.bytes(member);
  const std::vector<char> text = file.read(0, file.size());
  auto json = parse_shallow_json({text.data(), text.size()});
  if (!json.is_object())
    throw InputError("{} is not a JSON object; copy or save it again", source.name_of(member));
  return json;
}

void read_class_map(const nlohmann::json& map, const std::string& origin, Dataset& dataset,
                    const LabelOptions& options, const Notify& notify) {
  if (map.empty()) return;
  const Count nodes = dataset.nodes.size();
  const Count columns = map.front().is_array() ? std::ssize(map.front()) : 1;
  if (columns != 1) start_label_columns(dataset.nodes, columns, origin);
  std::vector<double> values(nodes * columns, NAN);
  for (const auto& entry : map.items()) {
    const Count row = parse_count(entry.key()).value_or(nodes);
    const nlohmann::json& labels = entry.value();
    const auto is_label = [](const nlohmann::json& label) { return label.is_number(); };
    if (row >= nodes || std::ssize(labels) != columns || !std::ranges::all_of(labels, is_label)) {
      throw InputError("{}, key {}: each key must be one of the {} nodes, and give {} number(s)",
                       origin, quote(entry.key()), nodes, columns);
    }
    std::copy(labels.begin(), labels.end(), values.begin() + row * columns);
  }
  set_labels(dataset,
             {[&](const auto& visit) { visit(values); }, columns,
              [&](Count row) { return fmt::format("{}, node {}", origin, row); }},
             options, notify);
}

void read_roles(const nlohmann::json& roles, const std::string& origin, Dataset& dataset) {
  constexpr std::array keys{"tr", "va", "te"};
  for (std::size_t at = 0; at < keys.size(); ++at) {
    const Place place = [&] { return fmt::format("{}, list {:?}", origin, keys[at]); };
    const auto list = roles.find(keys[at]);
    if (list == roles.end() || !list->is_array() ||
        !std::ranges::all_of(*list,
                             [](const nlohmann::json& row) { return row.is_number_integer(); })) {
      throw InputError("{}: it is absent, or not whole numbers; list each split's nodes", place());
    }
    for (const nlohmann::json& row : *list) add_to_split(dataset, all_splits[at], row, place);
  }
}

RawDataset read_graphsaint(Source& source, const ImportOptions& options, const Notify& notify) {
  std::vector<std::string_view> absent{"adj_full.npz", "feats.npy", "class_map.json", "role.json"};
  std::erase_if(absent, [&](std::string_view name) { return source.has({name}); });
  if (!absent.empty()) {
    throw InputError("{} looks like {} but lacks {}; add them, or import adj_full.npz alone",
                     source.name(), graphsaint_name, fmt::join(absent, " and "));
  }
  const auto member = [&](std::string_view name) {
    return source.require({name}, graphsaint_name);
  };
  const std::string features = member("feats.npy");
  RawDataset raw;
  features_in(source.array(features)).start(raw.dataset);
  const std::string classes = member("class_map.json");
  read_class_map(json_object_in(source, classes), source.name_of(classes), raw.dataset,
                 options.labels, notify);
  const std::string roles = member("role.json");
  read_roles(json_object_in(source, roles), source.name_of(roles), raw.dataset);

  const Source adjacency = source.nested(member("adj_full.npz"));
  ArraySet arrays(adjacency);
  raw.edges = edges_of(take_scipy_matrix(arrays),
                       {raw.dataset.nodes.size(), source.name_of(features)}, notify);
  raw.edges.data = {};  // GraphSAINT takes the matrix as boolean.
  return raw;
}

}  // namespace

const Format graphsaint_format{graphsaint_name,
                               [](const Source& source) {
                                 return source.has({"adj_full.npz", "role.json"});
                               },
                               read_graphsaint, true};

}  // namespace halognn
