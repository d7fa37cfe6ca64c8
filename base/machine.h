// Facts about this machine and process.
#pragma once

#include <unistd.h>

#include <array>
#include <fstream>
#include <string>

#include "base/ids.h"

namespace halognn {

using HostName = std::array<char, 256>;

inline HostName host_name() {
  HostName name{};
  gethostname(name.data(), name.size() - 1);
  return name;
}

inline double physical_memory_bytes() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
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
