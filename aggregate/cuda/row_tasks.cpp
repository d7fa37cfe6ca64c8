#include "aggregate/cuda/row_tasks.h"

namespace halognn::gpu {
namespace {

// A block of threads lasts as long as its longest task, so tasks of like size go together. They
// move only a little way, since neighbouring rows share sources in the cache.
void order_by_size(std::span<Task> tasks) {
  constexpr Count window = 1024;
#pragma omp parallel for schedule(static) if (std::ssize(tasks) > 16 * window)
  for (Count first = 0; first < std::ssize(tasks); first += window) {
    std::ranges::stable_sort(tasks.subspan(first, std::min(window, std::ssize(tasks) - first)),
                             std::greater(), [](const Task& task) { return (task.size - 1) / 4; });
  }
}

}  // namespace

RowTasks::RowTasks(Context& context, std::span<const Count> offsets, Count piece_entries) {
  std::vector<Task> tasks;
  std::vector<Task> long_rows;
  const auto for_each_row = [&](auto visit) {
    for (LocalId row = 0; row + 1 < std::ssize(offsets); ++row)
      visit(row, offsets[row] - offsets[0], offsets[row + 1] - offsets[row]);
  };
  for_each_row([&](LocalId row, Count first, Count size) {
    if (size <= piece_entries) return;
    long_rows.push_back(
        {std::ssize(tasks), row, narrow<std::int32_t>(divide_up(size, piece_entries))});
    for (Count done = 0; done < size; done += piece_entries)
      tasks.push_back(
          {first + done, row, narrow<std::int32_t>(std::min(piece_entries, size - done))});
  });
  pieces_ = std::ssize(tasks);
  for_each_row([&](LocalId row, Count first, Count size) {
    if (size > 0 && size <= piece_entries)
      tasks.push_back({first, row, narrow<std::int32_t>(size)});
  });
  order_by_size(std::span(tasks).subspan(pieces_));
  with_entries_ = std::ssize(tasks);
  for_each_row([&](LocalId row, Count /*first*/, Count size) {
    if (size == 0) tasks.push_back({0, row, 0});
  });
  tasks_ = context.copy_of<Task>(tasks);
  long_rows_ = context.copy_of<Task>(long_rows);
}

}  // namespace halognn::gpu
