// The launcher's own process, where it runs on this host.
#pragma once

#include <sys/types.h>

#include <filesystem>

namespace halognn {

std::filesystem::path process_file(pid_t process, const char* name);
// 0 if it has none.
pid_t parent_of(pid_t process);
// Not one of its daemons on other hosts.
bool is_mpirun(pid_t process);

// For a rank that is about to abort. mpirun would wait for an unreachable host to confirm that its
// ranks have ended, so a helper process ends mpirun too if it is still there some seconds later.
void end_mpirun_soon();

}  // namespace halognn
