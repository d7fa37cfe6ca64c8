// The public datasets that 'fetch' knows. No test tries the real addresses: a local server stands
// in for them, with small archives in the published layouts.
#pragma once

#include <span>
#include <string_view>

#include "base/ids.h"

namespace halognn {

struct CatalogueEntry {
  const char* name;
  std::string_view address;
  Count nodes;
  Count edges;  // Before --undirected.
  Count features;
  // It has neither features nor labels, and gets the random ones of DistGNN's experiments.
  bool speed_only;
  bool has_split;

  [[nodiscard]] std::string_view file_name() const {
    return address.substr(address.rfind('/') + 1);
  }
};

std::span<const CatalogueEntry> catalogue();

}  // namespace halognn
