#include "comm/mpi/mpirun_process.h"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <string>
#include <utility>

#include "base/text.h"
#include "comm/mpi/launch.h"

namespace halognn {

std::filesystem::path process_file(pid_t process, const char* name) {
  return std::filesystem::path("/proc") / std::to_string(process) / name;
}

pid_t parent_of(pid_t process) {
  std::ifstream status(process_file(process, "status"));
  for (std::string word; status >> word && word != "PPid:";) {
  }
  pid_t parent = 0;
  status >> parent;
  return parent;
}

bool is_mpirun(pid_t process) {
  std::string name;
  std::ifstream(process_file(process, "comm")) >> name;
  return name.starts_with("mpirun") || name.starts_with("mpiexec") ||
         is_one_of(name, {"orterun", "prterun"});
}

void end_mpirun_soon() {
  if (find_launch().by != Launch::By::mpirun) return;
  pid_t mpirun = getppid();
  while (mpirun > 0 && !is_mpirun(mpirun)) mpirun = parent_of(mpirun);
  // Unlike a process's number, this handle never comes to mean another.
  pollfd handle{static_cast<int>(syscall(SYS_pidfd_open, mpirun, 0)), POLLIN, 0};
  if (handle.fd < 0 || fork() != 0) return;
  setsid();
  // mpirun and the other ranks wait for this rank's pipes and sockets to close.
  dup2(std::exchange(handle.fd, 0), 0);
  closefrom(1);
  // Open MPI takes a second signal for an order not to wait.
  for (const auto& [milliseconds, number] :
       {std::pair(6000, SIGTERM), {500, SIGTERM}, {3000, SIGKILL}}) {
    if (poll(&handle, 1, milliseconds) != 0) break;
    syscall(SYS_pidfd_send_signal, handle.fd, number, nullptr, 0);
  }
  _exit(0);
}

}  // namespace halognn
