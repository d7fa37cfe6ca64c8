// Runs a kernel body, body(row, column), once for each cell of a grid, in no set order.
#pragma once

#include <algorithm>
#include <bit>

#include "base/cuda/stream.h"
#include "base/cuda/views.h"

namespace halognn::gpu {

struct Grid {
  Count rows = 0;
  Count columns = 1;
};

// A block of threads is `lines` rows of `lanes` neighbouring columns, so its accesses coalesce.
struct LaunchShape {
  static constexpr Count block_threads = 256;
  static constexpr Count most_blocks = 1 << 16;

  explicit LaunchShape(Grid cells)
      : grid(cells),
        lanes(std::min(block_threads,
                       narrow<Count>(std::bit_ceil(narrow<std::size_t>(grid.columns))))),
        lines(block_threads / lanes),
        blocks(std::min(most_blocks, divide_up(grid.rows, lines))) {}

  template <class Body>
  HALOGNN_HOST_DEVICE void run_thread(Count block, Count line, Count lane, const Body& body) const {
    for (Count row = block * lines + line; row < grid.rows; row += blocks * lines) {
      for (Count column = lane; column < grid.columns; column += lanes) body(row, column);
    }
  }

  Grid grid;
  Count lanes;
  Count lines;
  Count blocks;
};

// A launcher defines this, for the bodies in device/cuda/kernel_instances.h.
template <class Body>
void launch_blocks(const Stream& stream, const LaunchShape& shape, const Body& body);
// It also defines these. The first tries an empty kernel on the current GPU.
cudaError_t load_kernels();
const char* built_architectures();

}  // namespace halognn::gpu
