#include "comm/exact_exchange.h"

namespace halognn {

ExactExchange::ExactExchange(Device& device, Communicator& ranks, const Route& layout, Count width)
    : device_(device),
      alone_(ranks.size() == 1),
      copies_(device, ranks, layout.copies, width, Communicator::first_free_tag),
      partials_(device, ranks, layout.partials, width, Communicator::first_free_tag + 1) {}

Count ExactExchange::run(const Route& route, MatrixId input, MatrixId output, bool accumulate) {
  // Owners apply both scales, so a row in flight needs none.
  const auto from_owned = [&](AdjacencyId edges, MatrixId sums) {
    device_.submit(op::Aggregate{edges, input, sums, route.source_scale});
  };
  const auto add_to_owned = [&](AdjacencyId edges, MatrixId rows) {
    device_.submit(op::Aggregate{edges, rows, output, {}, route.destination_scale, true});
  };
  const op::Aggregate interior{route.owned_to_owned,    input,     output, route.source_scale,
                               route.destination_scale, accumulate};
  if (alone_) {
    device_.submit(interior);
    return 0;
  }

  copies_.start_receiving();
  partials_.start_receiving();
  from_owned(route.pack_copies, copies_.outgoing());
  Count bytes = copies_.send();
  from_owned(route.owned_to_partial, partials_.outgoing());
  if (!route.partials_need_copies) bytes += partials_.send();

  device_.submit(interior);

  const MatrixId copies = copies_.received();
  if (route.partials_need_copies) {
    device_.submit(
        op::Aggregate{route.copy_to_partial, copies, partials_.outgoing(), {}, {}, true});
    bytes += partials_.send();
  }
  add_to_owned(route.copy_to_owned, copies);
  add_to_owned(route.add_partials, partials_.received());
  copies_.finish_sending();
  partials_.finish_sending();
  return bytes;
}

}  // namespace halognn
