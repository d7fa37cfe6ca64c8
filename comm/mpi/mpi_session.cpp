#include "comm/mpi/mpi_session.h"

#include <mpi.h>

#include <cstdlib>

#include "base/machine.h"
#include "comm/mpi/stall_watch.h"

namespace halognn {
namespace {

std::string library_description() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.data();
}

// Such as "Open MPI v4.1.4".
std::string library_name() {
  std::string name = library_description();
  std::ranges::replace(name, '\t', ' ');
  return name.substr(0, name.find_first_of(",\n"));
}

bool is_open_mpi() { return library_name().starts_with("Open MPI"); }

// MPICH's description has the flags that it was configured with.
bool is_mpich_without_pmix() {
  return library_name().starts_with("MPICH") && !contains(library_description(), "pmix");
}

[[noreturn]] void reject_launch(const Launch& launch) {
  const Count ranks = launch.ranks.value_or(1);
  if (launch.by == Launch::By::srun) {
    throw InputError("srun started {} tasks that {} cannot join into one job; add --mpi={} to srun",
                     ranks, library_name(),
                     contains(library_description(), "pmix") || is_open_mpi() ? "pmix" : "pmi2");
  }
  throw InputError(
      "another MPI's launcher started {} ranks, which cannot join into one job; use the mpirun of "
      "{}, with which halognn was built",
      ranks, library_name());
}

// Before version 5, Open MPI may be built with a part that speaks Slurm's PMI-2.
bool open_mpi_speaks_pmi2() {
  int granted = 0;
  int index = 0;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &granted);
  return MPI_T_cvar_get_index("pmix_s2_priority", &index) == MPI_SUCCESS;
}

// Slurm names a step's interface JOB.STEP. An srun within another step inherits that one's too.
bool offers_interface(const char* rank_variable, const char* name_variable) {
  const char* name = std::getenv(name_variable);
  const char* job = std::getenv("SLURM_JOB_ID");
  const char* step = std::getenv("SLURM_STEP_ID");
  const bool is_inherited = name != nullptr && job != nullptr && step != nullptr &&
                            contains(name, fmt::format("{}.", job)) &&
                            !std::string_view(name).ends_with(fmt::format("{}.{}", job, step));
  return std::getenv(rank_variable) != nullptr && !is_inherited;
}

// Otherwise MPI may hang, or end the process with advice to rebuild it. An unknown launcher may
// have ways of its own, and so gets a try.
bool may_reach_other_ranks(const Launch& launch) {
  const bool has_pmix = offers_interface("PMIX_RANK", "PMIX_NAMESPACE");
  const bool has_pmi = offers_interface("PMI_RANK", "PMI_JOBID");
  if (!is_open_mpi()) return has_pmi || (has_pmix && !is_mpich_without_pmix());
  if (has_pmix) return true;
  if (launch.by == Launch::By::srun) return has_pmi && open_mpi_speaks_pmi2();
  return std::getenv("MPI_LOCALNRANKS") == nullptr;
}

void start_mpi(const Launch& launch) {
  if (!launch.is_alone() && !may_reach_other_ranks(launch)) reject_launch(launch);
  // One thread calls at a time. But with less than MULTIPLE, Open MPI up to 4.1.6 and 5.0.3 gives
  // UCX a worker for one thread, which may corrupt messages.
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &granted);
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const bool is_one_job = launch.ranks.value_or(size) == size;
  if (is_one_job && granted >= MPI_THREAD_SERIALIZED) return;
  MPI_Finalize();
  if (!is_one_job) reject_launch(launch);
  throw std::runtime_error(
      "this MPI library lacks MPI_THREAD_SERIALIZED; use one built for threads");
}

struct Introduction {
  HostName host;
  bool is_server;
  std::optional<double> stall_seconds;
};

}  // namespace

MpiSession::MpiSession(const Launch& launch, const SessionOptions& options)
    : watch_(std::make_unique<StallWatch>(
          launch.rank, options.stall_seconds.value_or(default_stall_seconds), options.on_stall)) {
  start_mpi(launch);
  const auto engine = std::make_shared<ProgressEngine>();
  world_ = std::make_unique<Communicator>(MPI_Comm_c2f(MPI_COMM_WORLD), engine);
  const std::vector<Introduction> all =
      world_->all_gather(Introduction{host_name(), options.is_server, options.stall_seconds});
  std::optional<double> stall_seconds;
  std::vector<std::string> names;
  for (const Introduction& each : all) {
    if (!stall_seconds) stall_seconds = each.stall_seconds;
    names.push_back(fmt::format("rank {}{} on {}", names.size(),
                                each.is_server ? ", the server" : "", each.host.data()));
  }
  const bool spans_hosts =
      std::ranges::count(all, host_name(), &Introduction::host) < world_->size();
  world_->introduce(names[world_->rank()], spans_hosts);
  watch_->join(*world_, *engine, stall_seconds.value_or(default_stall_seconds), std::move(names));
}

MpiSession::~MpiSession() {
  watch_->leave(*world_);
  world_.reset();
  MPI_Finalize();
}

void MpiSession::abort(int exit_code) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started != 0 && ended == 0) MPI_Abort(MPI_COMM_WORLD, exit_code);
  std::_Exit(exit_code);
}

}  // namespace halognn
