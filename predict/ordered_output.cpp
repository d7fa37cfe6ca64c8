#include "predict/ordered_output.h"

#include "graph/node_data.h"

namespace halognn {

void write_in_dataset_order(Communicator& ranks, const ByteSink& sink,
                            std::span<const GlobalId> dataset_rows, Count total_rows,
                            Count rows_per_round,
                            const std::function<std::string(LocalId)>& record) {
  std::vector<LocalId> order(dataset_rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](LocalId vertex) { return dataset_rows[vertex]; });

  auto next = order.begin();
  for (GlobalId first = 0; first < total_rows; first += rows_per_round) {
    const GlobalId end = std::min(first + rows_per_round, total_rows);
    std::vector<GlobalId> rows;
    TextColumn records;
    for (; next != order.end() && dataset_rows[*next] < end; ++next) {
      rows.push_back(dataset_rows[*next]);
      append_text(records, record(*next));
    }
    const auto all_rows = ranks.gather(std::move(rows));
    const auto all_offsets = ranks.gather(std::move(records.offsets));
    const auto all_bytes = ranks.gather(std::move(records.entries));
    ranks.on_root([&] {
      std::vector<std::string_view> by_row(end - first);
      for (Count peer = 0; peer < ranks.size(); ++peer) {
        const char* bytes = all_bytes[peer].data();
        for (std::size_t at = 0; at < all_rows[peer].size(); ++at) {
          by_row[all_rows[peer][at] - first] = {bytes + all_offsets[peer][at],
                                                bytes + all_offsets[peer][at + 1]};
        }
      }
      std::string joined;
      for (const std::string_view piece : by_row) joined += piece;
      sink(joined);
    });
  }
}

}  // namespace halognn
