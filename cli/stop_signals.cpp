#include "cli/stop_signals.h"

#include <atomic>
#include <csignal>

namespace halognn {
namespace {

std::atomic<bool> signalled = false;

void catch_signal(int number, unsigned flags) {
  struct sigaction action {};
  action.sa_handler = [](int /*number*/) { signalled = true; };
  action.sa_flags = static_cast<int>(SA_RESTART | flags);
  sigaction(number, &action, nullptr);
}

}  // namespace

void catch_stop_signal() { catch_signal(SIGUSR1, 0); }

void catch_interruptions() {
  catch_signal(SIGINT, SA_RESETHAND);
  catch_signal(SIGTERM, SA_RESETHAND);
}

bool stop_requested() { return signalled; }

}  // namespace halognn
