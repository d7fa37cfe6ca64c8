// Facts about this machine and process.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

#include "base/control_groups.h"
#include "base/ids.h"

namespace halognn {

using HostName = std::array<char, 256>;

inline HostName host_name() {
  HostName name{};
  gethostname(name.data(), name.size() - 1);
  return name;
}

// The host's memory, and each limit on this process's share of it.
inline const std::vector<SharedLimit>& memory_limits() {
  static const std::vector<SharedLimit> limits = [] {
    std::vector<SharedLimit> all = GroupLimits().bytes;
    all.push_back({.amount = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))});
    return all;
  }();
  return limits;
}

inline Count machine_bytes() {
  return static_cast<Count>(std::ranges::min(memory_limits(), {}, &SharedLimit::amount).amount);
}

inline Count resident_bytes() {
  Count pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

// Without the libraries' pages, which processes share and the kernel can drop.
inline Count own_resident_bytes() {
  Count pages = 0;
  Count of_files = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages >> of_files;
  return (pages - of_files) * sysconf(_SC_PAGESIZE);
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
