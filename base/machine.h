// Facts about this machine and process.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "base/ids.h"

namespace halognn {

using HostName = std::array<char, 256>;

inline HostName host_name() {
  HostName name{};
  gethostname(name.data(), name.size() - 1);
  return name;
}

// The lowest limit on a control group and those above it, which containers and Slurm set.
inline Count group_memory_limit(const std::filesystem::path& root,
                                const std::filesystem::path& group) {
  Count lowest = std::numeric_limits<Count>::max();
  std::filesystem::path folder = root;
  for (const auto& name : "." / group.relative_path()) {
    folder /= name;
    if (Count limit = 0; std::ifstream(folder / "memory.max") >> limit)
      lowest = std::min(lowest, limit);
  }
  return lowest;
}

inline Count machine_bytes() {
  static const Count bytes = [] {
    std::ifstream groups("/proc/self/cgroup");
    std::string group;
    for (std::string line; std::getline(groups, line);) {
      if (line.starts_with("0::")) group = line.substr(3);
    }
    return std::min<Count>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                           group_memory_limit("/sys/fs/cgroup", group));
  }();
  return bytes;
}

inline Count resident_bytes() {
  Count pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

// getrusage would count the peak of the program that started this one.
inline Count peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  Count kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

// The peak starts again from what is resident now.
inline void forget_peak_resident_bytes() { std::ofstream("/proc/self/clear_refs") << '5'; }

}  // namespace halognn
