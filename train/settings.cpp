#include "train/settings.h"

namespace halognn {

Field class_weights_field(ClassWeights& weights) {
  const auto read = [&weights](const std::string& text) {
    constexpr NumberRange range{"from 1e-20 to 1e20",
                                [](double value) { return value >= 1e-20 && value <= 1e20; }};
    weights = {is_one_of(text, {"balanced"})};
    if (weights.balanced || is_one_of(text, {"none", "[]"})) return;
    for (const double weight : numbers_in(trimmed(text, "[]"), range))
      weights.listed.push_back(static_cast<float>(weight));
  };
  const auto value = [&weights]() -> SettingValue {
    if (weights.balanced) return "balanced";
    std::vector<double> listed(weights.listed.size());
    std::ranges::transform(weights.listed, listed.begin(), as_written);
    return listed;
  };
  return {"TEXT", read, value};
}

Field metric_field(std::string& name) {
  Field listed = field::one_of(name, metric_names());
  listed.read = [&name](const std::string& text) { name = find_metric(text).name; };
  return listed;
}

}  // namespace halognn
