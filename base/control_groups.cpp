#include "base/control_groups.h"

#include <sys/stat.h>

#include <fstream>
#include <sstream>
#include <string>

#include "base/text.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

// The process's group in the hierarchy that is mounted with these options. Version 2 has no names
// of controllers.
std::string group_in(const fs::path& process, bool is_version_1, const std::string& options) {
  std::ifstream groups(process / "cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (is_version_1 ? contains(',' + options + ',', ',' + controllers + ',') : controllers.empty())
      return group;
  }
  return {};
}

// A container's mount may start at its own group, and hide those above.
std::vector<fs::path> group_folders(const fs::path& process) {
  std::vector<fs::path> folders;
  std::ifstream mounts(process / "mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const std::size_t type_at = line.find(" - cgroup");
    if (type_at == std::string::npos) continue;
    std::string other;
    std::string root;
    std::string mount_point;
    std::string type;
    std::string options;
    std::istringstream(line) >> other >> other >> other >> root >> mount_point;
    std::istringstream(line.substr(type_at)) >> other >> type >> other >> options;
    const fs::path below =
        fs::path(group_in(process, type == "cgroup", options)).lexically_relative(root);
    if (below.empty() || *below.begin() == "..") continue;
    folders.emplace_back(mount_point);
    for (const fs::path& name : below) {
      if (name != ".") folders.push_back(folders.back() / name);
    }
  }
  return folders;
}

}  // namespace

GroupLimits::GroupLimits(const fs::path& process) {
  for (const fs::path& folder : group_folders(process)) {
    struct stat identity {};
    stat(folder.c_str(), &identity);
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (double most = 0; std::ifstream(folder / name) >> most)
        bytes.push_back({identity.st_ino, most});
    }
    double quota = 0;
    double period = 0;
    std::ifstream(folder / "cpu.max") >> quota >> period;
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) cores.push_back({identity.st_ino, quota / period});
  }
}

}  // namespace halognn
