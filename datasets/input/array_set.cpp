#include "datasets/input/array_set.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace halognn {

ArraySet::ArraySet(const Source& source) : source_(source) {
  for (const std::string& member : source.members()) {
    const bool in_subfolder =
        source.kind() == Source::Kind::folder && member.find('/') != std::string::npos;
    if (lower_case(member).ends_with(".npy") && !in_subfolder) untaken_.insert(member);
  }
}

std::optional<std::string> ArraySet::find(Names names) const {
  std::optional<std::string> found;
  for (const std::string& member : untaken_) {
    if (std::ranges::count(names, lower_case(std::filesystem::path(member).stem().string())) == 0)
      continue;
    if (found) {
      throw InputError("{} holds both {} and {}, which mean the same; keep one", origin(), *found,
                       member);
    }
    found = member;
  }
  return found;
}

std::optional<NpyArray> ArraySet::take(Names names) {
  const auto member = find(names);
  if (!member) return std::nullopt;
  untaken_.erase(*member);
  return source_.array(*member);
}

NpyArray ArraySet::require(Names names) {
  if (auto array = take(names)) return std::move(*array);
  throw InputError("{} lacks the array {}, and its others are {}; save it whole", origin(),
                   *names.begin(), untaken());
}

std::vector<std::string> ArraySet::untaken() const { return {untaken_.begin(), untaken_.end()}; }

}  // namespace halognn
