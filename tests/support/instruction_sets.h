// Repeats a check on each instruction set that both the build and this CPU have.
#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace halognn {

template <class Check>
void on_each_instruction_set(Check check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace halognn
