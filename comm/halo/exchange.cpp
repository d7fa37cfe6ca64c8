#include "comm/halo/exchange.h"

namespace halognn {

Exchange::Exchange(HaloLink& link, Route route, Count width, HaloBuffers buffers)
    : device_(link.device),
      route_(std::move(route)),
      alone_(link.ranks.size() == 1),
      copies_(link, route_.copies, width, buffers),
      partials_(link, route_.partials, width, buffers) {}

void Exchange::start(const Encoding& encoding, MatrixId input, MatrixId output, bool accumulate) {
  output_ = output;
  if (!alone_) {
    device_.submit(
        op::Aggregate{route_.pack_copies, input, copies_.outgoing(), false, Phase::packing});
    copies_.start(encoding);
    device_.submit(op::Aggregate{route_.owned_to_partial, input, partials_.outgoing()});
    partials_encoding_ = {encoding.wire, scramble(encoding.key)};
    if (!route_.two_rounds) partials_.start(partials_encoding_);
  }
  device_.submit(op::Aggregate{route_.owned_to_owned, input, output, accumulate});
  copies_.send();
  partials_.send();
}

void Exchange::relay() {
  if (!route_.two_rounds) return;
  const MatrixId copies = copies_.received();
  device_.submit(op::Aggregate{route_.copy_to_partial, copies, partials_.outgoing(), true});
  partials_.start(partials_encoding_);
  add_to_output(route_.copy_to_owned, copies, Phase::aggregation);
  partials_.send();
}

void Exchange::finish() {
  if (alone_) return;
  if (!route_.two_rounds)
    add_to_output(route_.copy_to_owned, copies_.received(), Phase::aggregation);
  add_to_output(route_.add_partials, partials_.received(), Phase::packing);
}

void Exchange::add_to_output(AdjacencyId edges, MatrixId rows, Phase phase) {
  device_.submit(op::Aggregate{edges, rows, output_, true, phase});
}

}  // namespace halognn
