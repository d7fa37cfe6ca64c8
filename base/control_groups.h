// The limits that containers and schedulers set, through control groups of either version.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace halognn {

// Something that processes use up together. Those on one host with the same `owner` share it.
struct SharedLimit {
  std::uint64_t owner = 0;
  double amount = 0;
};

// Those of the process's own groups and of all above them. Tests give another folder.
struct GroupLimits {
  explicit GroupLimits(const std::filesystem::path& process = "/proc/self");

  std::vector<SharedLimit> bytes;
  std::vector<SharedLimit> cores;
};

}  // namespace halognn
