// Parses JSON from a file that anyone may have written.
#pragma once

#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>
#include <vector>

namespace halognn {

// Null for text that is not JSON, or that nests so deeply that a copy would overflow the stack.
inline nlohmann::json parse_shallow_json(std::string_view text) {
  constexpr int deepest = 32;
  nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
  if (json.is_discarded()) return nullptr;
  for (std::vector<std::pair<const nlohmann::json*, int>> open{{&json, 0}}; !open.empty();) {
    const auto [value, depth] = open.back();
    open.pop_back();
    if (depth > deepest) return nullptr;
    for (const nlohmann::json& item : *value) {
      if (item.is_structured()) open.emplace_back(&item, depth + 1);
    }
  }
  return json;
}

}  // namespace halognn
