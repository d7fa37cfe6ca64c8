// What a rank's main thread is busy with, for the thread that watches for stalls.
#pragma once

#include <mutex>
#include <string>
#include <utility>

#include "base/ids.h"

namespace halognn {

class Activity {
 public:
  struct State {
    std::string stage = "at the start";
    const char* awaited = nullptr;  // Null unless it waits for another rank.
    Count waits_ended = 0;
  };

  // Runs `wait`, which returns once `awaited` has come.
  template <class Wait>
  void wait_for(const char* awaited, Wait wait) {
    change([&] { state_.awaited = awaited; });
    wait();
    change([&] {
      state_.awaited = nullptr;
      ++state_.waits_ended;
    });
  }

  void set_stage(std::string stage) {
    change([&] { state_.stage = std::move(stage); });
  }

  [[nodiscard]] State state() {
    const std::lock_guard lock(mutex_);
    return state_;
  }

 private:
  template <class Step>
  void change(Step step) {
    const std::lock_guard lock(mutex_);
    step();
  }

  std::mutex mutex_;
  State state_;
};

}  // namespace halognn
