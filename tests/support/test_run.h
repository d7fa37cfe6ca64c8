// A run on a graph of its own, as most tests want it.
#pragma once

#include "device/buffer_bytes.h"
#include "train/run.h"

namespace halognn {

struct TestGraph {
  PlacedGraph placed;
};

class TestRun : private TestGraph, public Run {
 public:
  TestRun(Device& device, Communicator& ranks, Shard shard, const Architecture& architecture,
          const RunSettings& settings = {})
      : TestGraph{{device, ranks, std::move(shard),
                   use_by(architecture, settings.exchange, settings.regularisation)}},
        Run(placed, architecture, settings) {}

  // A pass that reads what an earlier one left in a slot then gives NaN.
  void spoil_slots() {
    const Runner& runner = model().runner();
    Device& device = graph().device();
    for (std::size_t slot = 0; slot < runner.slots().size(); ++slot) {
      const Count rows =
          runner.plans().slots[slot] / matrix_bytes(1, line_columns, device.precision());
      device.submit(op::Reshape{runner.slots()[slot], rows, line_columns});
      device.upload(runner.slots()[slot], std::vector<float>(rows * line_columns, NAN));
    }
  }
};

}  // namespace halognn
