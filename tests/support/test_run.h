// A run on a graph of its own, as most tests want it.
#pragma once

#include "train/run.h"

namespace halognn {

struct TestGraph {
  PlacedGraph placed;
};

class TestRun : private TestGraph, public Run {
 public:
  TestRun(Device& device, Communicator& ranks, Shard shard, const Architecture& architecture,
          const RunSettings& settings = {})
      : TestGraph{{device, ranks, std::move(shard), use_by(architecture, settings.exchange)}},
        Run(placed, architecture, settings) {}

  // A pass that reads what an earlier one left in a slot then gives NaN.
  void spoil_slots() {
    const Runner& runner = model().runner();
    for (std::size_t slot = 0; slot < runner.slots().size(); ++slot) {
      const auto [rows, width] = runner.plans().exact.slots[slot];
      graph().device().upload(runner.slots()[slot], std::vector<float>(rows * width, NAN));
    }
  }
};

}  // namespace halognn
