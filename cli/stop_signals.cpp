#include "cli/stop_signals.h"

#include <atomic>
#include <csignal>
#include <initializer_list>
#include <thread>
#include <utility>

#include "base/files/pending_output.h"

namespace halognn {
namespace {

std::atomic<bool> asked_to_stop = false;
std::atomic<bool> has_work_to_lose = false;

sigset_t signal_set(std::initializer_list<int> numbers) {
  sigset_t set{};
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  return set;
}

bool is_ignored(int number) {
  struct sigaction action {};
  sigaction(number, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

void end_by(int number) {
  abandon_scratch_folders();
  std::signal(number, SIG_DFL);
  const sigset_t only = signal_set({number});
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
}

// Slurm repeats its SIGTERM within milliseconds, so only a second Ctrl-C is impatience.
void answer_signals(sigset_t taken) {
  bool was_interrupted = false;
  for (int number = 0; sigwait(&taken, &number) == 0;) {
    const bool insists = number == SIGINT && std::exchange(was_interrupted, true);
    if (number == SIGUSR1 || (has_work_to_lose && !insists)) {
      asked_to_stop = true;
    } else if (!is_ignored(number)) {
      end_by(number);
    }
  }
}

// Loading the libraries takes long enough for a warning to arrive, and by default SIGUSR1 kills.
// This runs before any of them starts.
[[gnu::used, gnu::section(".preinit_array")]] void (*const hold_warnings)() = [] {
  const sigset_t warning = signal_set({SIGUSR1});
  sigprocmask(SIG_BLOCK, &warning, nullptr);
};

}  // namespace

// One thread waits for them, because a library may replace a handler, as METIS does SIGTERM's.
void take_signals() {
  sigset_t taken = signal_set({SIGUSR1, SIGINT, SIGTERM});
  if (!is_ignored(SIGHUP)) sigaddset(&taken, SIGHUP);  // nohup ignores it.
  pthread_sigmask(SIG_BLOCK, &taken, nullptr);
  std::thread(answer_signals, taken).detach();
}

void stop_on_interruptions() { has_work_to_lose = true; }

bool stop_requested() { return asked_to_stop; }

}  // namespace halognn
