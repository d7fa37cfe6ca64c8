#include "datasets/labels/label_twin.h"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace halognn {
namespace {

// Fewer nodes than this, beyond the first of each class, may agree by chance.
constexpr Count telling_nodes = 10;

std::optional<LabelTwin> find_target_twin(const Blocks<std::vector<float>>& values, Count columns,
                                          const std::vector<Count>& candidates,
                                          const NodeData& nodes) {
  struct Match {
    Count column;
    Count target;
    Count agreeing = 0;
  };
  std::vector<Match> left;
  for (const Count column : candidates) {
    for (Count target = 0; target < nodes.value_columns; ++target) left.push_back({column, target});
  }
  Count row = 0;
  values([&](const std::vector<float>& block) {
    for (Count first = 0; first < std::ssize(block) && row < nodes.size() && !left.empty();
         first += columns, ++row) {
      for (Match& match : left) {
        const float value = block[first + match.column];
        const auto target = static_cast<float>(nodes.value(row, match.target));
        if (!std::isnan(value - target)) match.agreeing = value == target ? match.agreeing + 1 : -1;
      }
      std::erase_if(left, [](const Match& match) { return match.agreeing < 0; });
    }
  });
  std::erase_if(left, [](const Match& match) { return match.agreeing < telling_nodes; });
  return left.empty() ? std::nullopt : std::optional(LabelTwin{left[0].column, false});
}

}  // namespace

std::optional<LabelTwin> find_label_twin(const Blocks<std::vector<float>>& values, Count columns,
                                         const std::vector<Count>& candidates,
                                         const NodeData& nodes) {
  struct Candidate {
    Count column;
    Count agreeing = 0;
    std::map<std::int32_t, float> value_of_class;
  };
  if (nodes.label_columns > 0 || candidates.empty()) return std::nullopt;
  if (nodes.value_columns > 0) return find_target_twin(values, columns, candidates, nodes);
  std::vector<Candidate> left;
  left.reserve(candidates.size());
  for (const Count column : candidates) left.push_back({column});
  Count row = 0;
  values([&](const std::vector<float>& block) {
    for (Count first = 0; first < std::ssize(block) && row < nodes.size() && !left.empty();
         first += columns) {
      const std::int32_t label = nodes.labels[row++];
      if (label == unlabelled) continue;
      for (Candidate& candidate : left) {
        const float value = block[first + candidate.column];
        if (std::isnan(value)) continue;
        const auto [known, fresh] = candidate.value_of_class.emplace(label, value);
        if (!fresh) candidate.agreeing = known->second == value ? candidate.agreeing + 1 : -1;
      }
      std::erase_if(left, [](const Candidate& candidate) { return candidate.agreeing < 0; });
    }
  });
  std::optional<LabelTwin> twin;
  for (const Candidate& candidate : left) {
    std::set<float> distinct;
    for (const auto& [label, value] : candidate.value_of_class) distinct.insert(value);
    if (candidate.agreeing < telling_nodes || distinct.size() < 2 ||
        distinct.size() != candidate.value_of_class.size())
      continue;
    const auto is_fraction = [](float value) { return value != std::round(value); };
    twin = {candidate.column, distinct.size() == 2 && std::ranges::all_of(distinct, is_fraction)};
    if (!twin->may_be_measured) break;
  }
  return twin;
}

void refuse_label_twin(const NpyArray& features, const Dataset& dataset,
                       const ImportOptions& options) {
  // With two classes, a column that tells them apart may be any attribute of yes and no, and an
  // array has no names to show otherwise.
  if (options.labels.as_given || options.random_features > 0 ||
      (dataset.class_names.size() < 3 && dataset.task.kind != TaskKind::regression))
    return;
  std::vector<Count> all(features.size() / dataset.nodes.size());
  std::iota(all.begin(), all.end(), 0);
  if (const auto twin =
          find_label_twin(features.float_blocks(), std::ssize(all), all, dataset.nodes)) {
    throw InputError(
        "{}, column {}: it merely repeats the label, and would give it away; remove it, or pass "
        "--labels-as-given",
        features.origin(), twin->column);
  }
}

}  // namespace halognn
