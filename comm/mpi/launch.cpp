#include "comm/mpi/launch.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "base/numbers.h"
#include "base/text.h"
#include "comm/mpi/mpirun_process.h"

namespace halognn {
namespace {

std::optional<Count> count_in_environment(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? std::nullopt : parse_count(text);
}

// The shell of 'srun --pty' has the variables of all the step's tasks, but only it runs what is
// typed there. The tasks of a further srun inherit those variables, and not the terminal.
bool is_typed_in_srun_shell() {
  return std::getenv("SLURM_PTY_PORT") != nullptr &&
         count_in_environment("SLURM_TASK_PID") != getpid() && std::ifstream("/dev/tty").is_open();
}

// sbatch hands the variables of the step in which it was called on to its script.
bool is_in_batch_script() {
  for (pid_t process = getppid(); process > 0; process = parent_of(process)) {
    std::string title;
    std::getline(std::ifstream(process_file(process, "cmdline")), title, '\0');
    if (title.starts_with("slurmstepd")) return contains(title, ".batch");
  }
  return false;
}

Launch launch_in(Launch::By by, const char* rank, const char* ranks) {
  return {by, count_in_environment(rank).value_or(0), count_in_environment(ranks)};
}

}  // namespace

// An mpirun may itself run within a step of Slurm's, so its variables count first.
Launch find_launch() {
  const Launch open_mpi =
      launch_in(Launch::By::mpirun, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
  if (open_mpi.ranks) return open_mpi;
  const Launch pmi = launch_in(Launch::By::mpirun, "PMI_RANK", "PMI_SIZE");
  const bool by_hydra = std::getenv("MPI_LOCALNRANKS") != nullptr;
  if (by_hydra) return pmi;
  if (is_typed_in_srun_shell()) return {};
  const Launch slurm = launch_in(Launch::By::srun, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
  if (slurm.ranks > 1 && is_in_batch_script()) return {};
  if (slurm.ranks && slurm.ranks >= pmi.ranks) return slurm;
  if (pmi.ranks || std::getenv("PMI_RANK") != nullptr) return pmi;
  if (const auto rank = count_in_environment("PMIX_RANK"))
    return {Launch::By::mpirun, *rank, std::nullopt};
  return {};
}

}  // namespace halognn
