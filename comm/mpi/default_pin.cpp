#include "comm/mpi/default_pin.h"

#include <omp.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/numbers.h"
#include "comm/mpi/mpirun_process.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

template <class Test>
bool any_entry(const fs::path& path, char separator, Test test) {
  std::ifstream file(path);
  for (std::string entry; std::getline(file, entry, separator);) {
    if (test(entry)) return true;
  }
  return false;
}

// A script may stand between the launcher and the rank.
pid_t open_mpi_launcher() {
  const auto marks_a_rank = [](const std::string& variable) {
    return variable.starts_with("OMPI_COMM_WORLD_RANK=");
  };
  pid_t process = getppid();
  while (process > 1 && any_entry(process_file(process, "environ"), '\0', marks_a_rank))
    process = parent_of(process);
  return process;
}

// Takes a word of mpirun's command line, a variable, or a line of settings.
bool chooses_placement(const std::string& entry) {
  const std::string name = entry.substr(0, entry.find('='));
  const auto is_in_name = [&](const char* part) { return contains(name, part); };
  return !name.starts_with('#') &&
         (std::ranges::any_of(
              std::array{"-bind-to", "-map-by", "-cpu-set", "-cpu-list", "-cpus-per", "rankfile",
                         "binding_policy", "mapping_policy", "_cpu_set", "_cpu_list", "_cpus_per",
                         "_slot_list"},
              is_in_name) ||
          is_one_of(fs::path(name).filename().native(),
                    {"-rf", "--rf", "taskset", "numactl", "hwloc-bind"}));
}

bool user_chose_placement(pid_t launcher) {
  const char* home = std::getenv("HOME");
  const auto is_in_settings = [&](const char* folder) {
    return home != nullptr &&
           any_entry(fs::path(home) / folder / "mca-params.conf", '\n', chooses_placement);
  };
  return any_entry(process_file(launcher, "cmdline"), '\0', chooses_placement) ||
         any_entry("/proc/self/environ", '\0', chooses_placement) || is_in_settings(".openmpi") ||
         is_in_settings(".prte") || omp_get_proc_bind() != omp_proc_bind_false;
}

// Version 4 passes its flags on as variables. Those of version 5 show only in mpirun's own command
// line, and not in that of its daemon on another host.
bool sees_flags_of(pid_t launcher) {
  return std::getenv("OMPI_MCA_orte_bound_at_launch") != nullptr || is_mpirun(launcher);
}

}  // namespace

std::optional<DefaultPin> find_default_pin(Communicator& ranks) {
  const char* local_rank = std::getenv("OMPI_COMM_WORLD_LOCAL_RANK");
  const char* local_ranks = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  const pid_t launcher = local_rank != nullptr && local_ranks != nullptr ? open_mpi_launcher() : 0;
  const bool is_known = ranks.any(launcher > 0 && sees_flags_of(launcher));
  const bool is_chosen = ranks.any(launcher == 0 || user_chose_placement(launcher));
  if (!is_known || is_chosen || launcher == 0) return std::nullopt;
  return DefaultPin{launcher, parse_count(local_rank).value_or(0),
                    parse_count(local_ranks).value_or(1)};
}

}  // namespace halognn
