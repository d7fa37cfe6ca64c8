// Facts about this machine and process.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <array>

#include "base/byte_size.h"
#include "base/error.h"
#include "base/ids.h"

namespace halognn {

inline constexpr double gibibyte = 0x1p30;

using HostName = std::array<char, 256>;

inline HostName host_name() {
  HostName name{};
  gethostname(name.data(), name.size() - 1);
  return name;
}

inline double physical_memory_bytes() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

// Memory is claimed lazily, so without this check the kernel would end the process with no message.
inline void require_memory(Count rows, Count row_bytes, const std::string& what,
                           const char* remedy) {
  const double bytes = static_cast<double>(rows) * static_cast<double>(row_bytes);
  if (bytes <= physical_memory_bytes()) return;
  throw InputError("{} would take {}, and the machine has {}; {}", what, format_bytes(bytes),
                   format_bytes(physical_memory_bytes()), remedy);
}

inline Count peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return Count{usage.ru_maxrss} * 1024;
}

}  // namespace halognn
