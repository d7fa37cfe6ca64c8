#include "comm/mpi_session.h"

#include <mpi.h>

#include <cstdlib>

namespace halognn {

MpiSession::MpiSession() {
  // Spares a process without a launcher the start of Open MPI's daemon.
  if (!started_by_launcher()) setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
  if (granted < MPI_THREAD_SERIALIZED) {
    MPI_Finalize();
    throw std::runtime_error(
        "this MPI library lacks MPI_THREAD_SERIALIZED; use one built for threads");
  }
  world_ = std::make_unique<Communicator>(MPI_Comm_c2f(MPI_COMM_WORLD));
}

MpiSession::~MpiSession() {
  world_.reset();
  MPI_Finalize();
}

void MpiSession::abort(int exit_code) {
  MPI_Abort(MPI_COMM_WORLD, exit_code);
  std::abort();
}

bool MpiSession::started_by_launcher() {
  return std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr;
}

}  // namespace halognn
