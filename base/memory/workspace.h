// Memory for the length of one kernel. Make it outside parallel regions, where it may throw.
#pragma once

#include <omp.h>

#include <cstdlib>
#include <memory>
#include <new>

#include "base/slab_matrix.h"

namespace halognn {

// Its values are undefined. It comes from the heap, whose pages the next kernel finds in place.
class Workspace {
 public:
  static constexpr Count page_bytes = 4096;

  explicit Workspace(Count floats)
      : values_(static_cast<float*>(std::aligned_alloc(
                    page_bytes, round_up(floats * Count{sizeof(float)} + 1, page_bytes))),
                std::free) {
    if (!values_) throw std::bad_alloc();
  }

  [[nodiscard]] float* data() const { return values_.get(); }

 private:
  std::unique_ptr<float, void (*)(void*)> values_;
};

class WorkMatrix {
 public:
  WorkMatrix(Count rows, Count columns)
      : memory_(rows * round_up(columns, line_columns)), view_{memory_.data(), rows, columns} {}

  [[nodiscard]] const SlabMatrix& view() const { return view_; }

 private:
  Workspace memory_;
  SlabMatrix view_;
};

// A float32 matrix for each thread, on pages of its own.
class ThreadMatrices {
 public:
  ThreadMatrices(Count rows, Count columns, int threads = omp_get_max_threads())
      : threads_(threads),
        rows_(rows),
        columns_(columns),
        step_(round_up(rows * round_up(columns, line_columns),
                       Workspace::page_bytes / Count{sizeof(float)})),
        memory_(step_ * threads) {}

  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] SlabMatrix of(int thread) const { return {floats_of(thread), rows_, columns_}; }
  [[nodiscard]] SlabMatrix mine() const { return of(omp_get_thread_num()); }
  // The same memory, for a caller with a layout of its own.
  [[nodiscard]] float* floats_of(int thread) const { return memory_.data() + thread * step_; }
  [[nodiscard]] float* my_floats() const { return floats_of(omp_get_thread_num()); }

  void set_to_zero() const {
#pragma omp parallel for schedule(static, 1)
    for (int thread = 0; thread < threads_; ++thread) std::fill_n(floats_of(thread), step_, 0.0F);
  }

 private:
  int threads_;
  Count rows_;
  Count columns_;
  Count step_;
  Workspace memory_;
};

}  // namespace halognn
