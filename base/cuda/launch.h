// Runs a kernel body, body(row, column), once for each cell of a grid, in no set order. A body that
// takes a Team or a Block in the column's place runs once for each row, with a thread a column.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <bit>
#include <concepts>

#include "base/cuda/block.h"

namespace halognn::gpu {

// A block of threads is `lines` rows of `lanes` neighbouring columns, so its accesses coalesce.
struct Grid {
  static constexpr Count block_threads = Block::threads;

  Count rows = 0;
  Count columns = 1;
  // A wider grid runs in bands of columns, each of which passes through all rows before the next.
  Count most_lanes = block_threads;

  [[nodiscard]] dim3 threads() const {
    const unsigned lanes = std::bit_ceil(narrow<unsigned>(std::min(columns, most_lanes)));
    return {lanes, narrow<unsigned>(block_threads / lanes)};
  }
  [[nodiscard]] dim3 blocks() const {
    return {narrow<unsigned>(std::min<Count>(divide_up(rows, threads().y), Count{1} << 30)),
            narrow<unsigned>(std::min<Count>(divide_up(columns, threads().x), Count{1} << 15))};
  }
};

inline Grid octets_of(const MatrixView& matrix) { return {matrix.rows, matrix.octets()}; }

// A kernel's one argument.
template <class Body>
struct Launch {
  Body body;
  Count rows;
  Count columns;

  HALOGNN_HOST_DEVICE void run_thread(dim3 blocks, dim3 threads, uint3 block, uint3 thread) const {
    for (Count row = Count{block.x} * threads.y + thread.y; row < rows;
         row += Count{blocks.x} * threads.y) {
#ifndef __CUDA_ARCH__
      if (!std::invocable<Body, Count, Count> && thread.x > 0) return;
#endif
      if constexpr (std::invocable<Body, Count, Block>) {
        return body(row, Block());
      } else if constexpr (std::invocable<Body, Count, Team>) {
        const auto lanes = static_cast<int>(threads.x);
        body(row, Team(lanes, static_cast<int>(thread.y * threads.x + thread.x)));
      } else {
        for (Count column = block.y * threads.x + thread.x; column < columns;
             column += Count{blocks.y} * threads.x)
          body(row, column);
      }
    }
  }
};

// A launcher defines this, for the bodies in device/cuda/kernel_instances.h.
template <class Body>
const void* kernel_of();
// It also defines these. The first tries an empty kernel on the current GPU.
cudaError_t load_kernels();
const char* built_architectures();

}  // namespace halognn::gpu
