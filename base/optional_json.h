// A value that may be absent, for a JSON document.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

namespace halognn {

template <class Value>
nlohmann::ordered_json or_null(const std::optional<Value>& value) {
  return value ? nlohmann::ordered_json(*value) : nullptr;
}

}  // namespace halognn
