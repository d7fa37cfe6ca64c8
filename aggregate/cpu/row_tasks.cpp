// Rows lie end to end on a line, each as long as it costs, and a task takes a fixed length of it. A
// row belongs to the task in which it starts, unless it is longer than a task. Each task that such
// a hub crosses then sums a piece of it, and the pieces are added afterwards.
#include "aggregate/cpu/row_tasks.h"

#include <array>
#include <atomic>

#include "aggregate/cpu/source_blocks.h"
#include "base/memory/workspace.h"
#include "base/owned_matrix.h"
#include "base/shared_tasks.h"

namespace halognn {
namespace {

class CostLine {
 public:
  explicit CostLine(const Csr& edges)
      : edges_(edges),
        task_length_(
            std::clamp(start_of(edges.rows()) / wanted_tasks, shortest_task, longest_task)) {}

  [[nodiscard]] Count tasks() const { return divide_up(start_of(edges_.rows()), task_length_); }
  [[nodiscard]] Count most_task_cost() const { return 2 * task_length_; }
  [[nodiscard]] bool is_hub(Count row) const { return edges_.degree(row) > task_length_; }

  // The first row that starts in the task or later.
  [[nodiscard]] Count first_row(Count task) const {
    const auto& offsets = edges_.offsets;
    return std::partition_point(offsets.begin(), offsets.end() - 1,
                                [&](const Count& offset) {
                                  return start_of(&offset - offsets.data()) < task * task_length_;
                                }) -
           offsets.begin();
  }
  [[nodiscard]] Count last_task(Count row) const { return (start_of(row + 1) - 1) / task_length_; }

  // The edges of a row that lie in a task.
  [[nodiscard]] std::array<Count, 2> piece(Count row, Count task) const {
    const auto edge_at = [&](Count cut) {
      return std::clamp(cut * task_length_ - row_cost * row, edges_.offsets[row],
                        edges_.offsets[row + 1]);
    };
    return {edge_at(task), edge_at(task + 1)};
  }

 private:
  static constexpr Count row_cost = 4;  // Of writing a row, in edges.
  static constexpr Count wanted_tasks = 2048;
  static constexpr Count shortest_task = 2048;
  static constexpr Count longest_task = 32768;

  [[nodiscard]] Count start_of(Count row) const { return edges_.offsets[row] + row_cost * row; }

  const Csr& edges_;
  Count task_length_;
};

// A task has a row of `pieces` for a hub that starts in it, and one for a hub that started earlier.
Count opening_piece(Count task) { return 2 * task + 1; }
Count later_piece(Count task) { return 2 * task; }

void add_up_hubs(const Aggregation& job, const CostLine& line, const SlabMatrix& pieces) {
  share_tasks(1, line.tasks(), [&](Count /*round*/, Count task) {
    const Count hub = line.first_row(task + 1) - 1;
    if (hub < line.first_row(task) || !line.is_hub(hub)) return;
    const float scale = scale_at(job.destination_scale, hub);
    for (Count column = 0; column < job.output.padded_columns(); ++column) {
      double sum = 0;
      for (Count at = task; at <= line.last_task(hub) && scale != 0; ++at) {
        sum += pieces.at(at == task ? opening_piece(at) : later_piece(at), column);
      }
      const float before = job.accumulate ? job.output.at(hub, column) : 0;
      job.output.set(hub, column, static_cast<float>(before + scale * sum));
    }
  });
}

// Looking up a scale for each edge slows a narrow row's sum by half.
bool is_worth_scaling_first(const Aggregation& job) {
  constexpr Count fewest_edges_a_source = 64;
  return !job.source_scale.empty() && job.input.precision == Precision::fp32 &&
         job.input.columns <= line_columns &&
         job.adjacency->size() >= fewest_edges_a_source * job.input.rows;
}

void run_on_line(const Aggregation& job, RowKernel run) {
  const CostLine line(*job.adjacency);
  const WorkMatrix pieces(2 * line.tasks(), job.output.columns);
  std::atomic<bool> has_hubs = false;
  SourceBlocks blocks(job, line.most_task_cost());
  const auto run_task = [&](Count slab, Count block, Count task) {
    const auto sum_piece = [&](Count hub, Count place) {
      has_hubs.store(true, std::memory_order_relaxed);
      if (block > 0 || scale_at(job.destination_scale, hub) == 0) return;
      run(job, {job.input.slab(slab),
                pieces.view().slab(slab).from_row(place),
                line.piece(hub, task).data(),
                0,
                1,
                {},
                false});
    };
    const Count first = line.first_row(task);
    Count end = line.first_row(task + 1);
    if (first > 0 && line.is_hub(first - 1)) sum_piece(first - 1, later_piece(task));
    if (end > first && line.is_hub(end - 1)) sum_piece(--end, opening_piece(task));
    blocks.run_block(
        block,
        {job.input.slab(slab), job.output.slab(slab), job.adjacency->offsets.data(), first, end,
         job.destination_scale, job.accumulate, !job.accumulate && job.output.outgrows_cache()},
        run);
  };
  if (blocks.count() == 1) {
    share_tasks(job.output.slab_count(), line.tasks(),
                [&](Count slab, Count task) { run_task(slab, 0, task); });
  } else {
    for (Count pass = 0; pass < job.output.slab_count() * blocks.count(); ++pass) {
      share_tasks(1, line.tasks(), [&](Count /*round*/, Count task) {
        run_task(pass / blocks.count(), pass % blocks.count(), task);
      });
    }
  }
  if (has_hubs) add_up_hubs(job, line, pieces.view());
}

}  // namespace

void run_row_tasks(const Aggregation& job, RowKernel run) {
  if (!is_worth_scaling_first(job)) return run_on_line(job, run);
  const OwnedMatrix scaled(job.input.rows, job.input.columns);
  const Slab from = job.input.slab(0);
  const Slab to = scaled.view().slab(0);
  share_rows(job.input.rows, 1024, [&](Count first, Count end) {
    for (Count row = first; row < end; ++row) {
      std::transform(from.row(row), from.row(row + 1), to.row(row),
                     [scale = job.source_scale[row]](float value) { return scale * value; });
    }
  });
  Aggregation plain = job;
  plain.input = scaled.view();
  plain.source_scale = {};
  run_on_line(plain, run);
}

}  // namespace halognn
