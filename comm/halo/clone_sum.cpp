#include "comm/halo/clone_sum.h"

#include "comm/halo/peer_values.h"

namespace halognn {
namespace {

Adjacency placed(Device& device, Csr edges, Count sources, Scales source_scale = {},
                 Scales destination_scale = {}) {
  return device.adjacency({std::make_shared<Csr>(std::move(edges)), sources,
                           std::move(source_scale), std::move(destination_scale)});
}

Scales constant_scale(Count rows, float factor) { return Scales(std::vector<float>(rows, factor)); }

Adjacency diagonal(Device& device, const std::vector<float>& factors) {
  std::vector<LocalId> all(factors.size());
  std::iota(all.begin(), all.end(), 0);
  return placed(device, selection(all), std::ssize(all), {}, Scales(factors));
}

// Row p of `clones` has those whose messages go to peer p. Their entries in `scale` become the
// whole graph's.
CloneRoutes::Side side_of(Device& device, const RoutePlan& local, const ClonePlan& plan,
                          const Csr& clones, std::vector<float>& scale) {
  for (const LocalId clone : clones.entries) scale[clone] = plan.whole_scale[clone];
  const Csr picks = selection(clones.entries);
  const Csr sums = transposed(picks, local.owned());
  return {clones.offsets,
          placed(device, picks, local.owned()),
          placed(device, picks, local.owned(), local.source_scale,
                 constant_scale(clones.size(), -plan.own_weight)),
          placed(device, sums, clones.size()),
          placed(device, sums, clones.size(), constant_scale(clones.size(), -1)),
          diagonal(device, scale)};
}

}  // namespace

ClonePlan plan_clones(Communicator& ranks, const SumRule& rule, Replicas leaves,
                      std::vector<GlobalId> dataset_rows, const std::vector<double>& degrees,
                      RoutePlan& local) {
  ClonePlan plan{std::move(leaves),
                 std::move(dataset_rows),
                 {},
                 rule.loops == SumRule::Loops::as_given ? 0.0F : 1.0F};
  if (rule.scaling == SumRule::Scaling::none) return plan;
  const auto first_leaf = degrees.end() - plan.leaves.held();
  VertexValues whole(degrees.begin(), first_leaf);
  auto root = plan.leaves.lent.entries.begin();
  for (const double degree : to_owners(ranks, plan.leaves, {first_leaf, degrees.end()}))
    whole[*root++] += degree - plan.own_weight;
  std::ranges::copy(from_owners(ranks, plan.leaves, whole), std::back_inserter(whole));
  plan.whole_scale = Scales(degree_scales(rule.scaling, whole));
  if (rule.scaling == SumRule::Scaling::symmetric) local.source_scale = plan.whole_scale;
  return plan;
}

CloneRoutes::CloneRoutes(Device& device, const RoutePlan& local, const ClonePlan& plan, Count delay)
    : clones(local.owned()) {
  RoutePlan unscaled = local;
  unscaled.destination_scale = {};
  forward = device.adjacency(unscaled.interior());
  backward = device.adjacency(transposed(unscaled, device.shares_edges()).interior());
  std::vector<float> own_scale(clones);
  for (Count clone = 0; clone < clones; ++clone) own_scale[clone] = local.destination_scale[clone];
  local_scale = diagonal(device, own_scale);

  const Replicas& all = plan.leaves;
  const Count first_leaf = clones - all.held();
  for (Count bin = 0; bin < delay; ++bin) {
    const auto is_in_bin = [&](Count clone) { return plan.dataset_rows[clone] % delay == bin; };
    Csr roots;
    Csr leaves;
    for (Count peer = 0; peer < all.lent.rows(); ++peer, roots.end_row(), leaves.end_row()) {
      std::ranges::copy_if(all.lent[peer], std::back_inserter(roots.entries), is_in_bin);
      for (Count leaf = first_leaf + all.held_offsets[peer];
           leaf < first_leaf + all.held_offsets[peer + 1]; ++leaf) {
        if (is_in_bin(leaf)) leaves.entries.push_back(narrow<LocalId>(leaf));
      }
    }
    // The roots have whole sums whenever the leaves do.
    std::vector<float> scale = own_scale;
    Side of_roots = side_of(device, local, plan, roots, scale);
    bins.push_back({side_of(device, local, plan, leaves, scale), std::move(of_roots)});
  }
}

CloneSum::CloneSum(HaloLink& link, std::shared_ptr<const CloneRoutes> routes, Count width)
    : device_(link.device),
      routes_(std::move(routes)),
      delay_(std::ssize(routes_->bins)),
      width_(width),
      sums_(device_.zero_matrix(routes_->clones, width)) {
  HaloBuffers buffers(link, HaloBuffers::Use::delayed);
  for (const auto& [leaves, roots] : routes_->bins) {
    carriers_.push_back(
        {{link, {leaves.offsets, roots.offsets}, width, buffers}, roots.offsets.back()});
    carriers_.push_back(
        {{link, {roots.offsets, leaves.offsets}, width, buffers}, leaves.offsets.back()});
  }
}

void CloneSum::forward(Count epoch, const Encoding& encoding, MatrixId input, MatrixId output,
                       bool accumulate) {
  const Count bin = (epoch - 1) % delay_;
  const auto& [leaves, roots] = routes_->bins[bin];
  Carrier& up = carriers_[2 * bin];
  Carrier& down = carriers_[2 * bin + 1];
  const auto add = [&](AdjacencyId edges, MatrixId rows) {
    device_.submit(op::Aggregate{edges, rows, sums_, true, Phase::packing});
  };
  device_.submit(op::Aggregate{routes_->forward, input, sums_});
  if (epoch > delay_) add(roots.add, up.arrived());
  send(up, leaves, encoding, input);
  if (epoch > 2 * delay_) {
    add(leaves.subtract, up.channel.outgoing());
    add(leaves.add, down.arrived());
  }
  if (epoch > delay_) send(down, roots, {encoding.wire, scramble(encoding.key)}, input);
  device_.submit(op::Aggregate{scale_in(epoch), sums_, output, accumulate});
}

void CloneSum::backward(Count epoch, MatrixId input, MatrixId output, bool accumulate) {
  device_.submit(op::Aggregate{scale_in(epoch), input, sums_});
  device_.submit(op::Aggregate{routes_->backward, sums_, output, accumulate});
}

void CloneSum::send(Carrier& carrier, const CloneRoutes::Side& from, const Encoding& encoding,
                    MatrixId input) {
  const MatrixId rows = carrier.channel.outgoing();
  device_.submit(op::Aggregate{from.take, sums_, rows, false, Phase::packing});
  device_.submit(op::Aggregate{from.less_own, input, rows, true, Phase::packing});
  carrier.channel.start(encoding);
  carrier.channel.send();
  carrier.is_travelling = true;
}

AdjacencyId CloneSum::scale_in(Count epoch) const {
  const CloneRoutes::Bin& bin = routes_->bins[(epoch - 1) % delay_];
  if (epoch <= delay_) return routes_->local_scale;
  return epoch <= 2 * delay_ ? bin.roots.scale : bin.leaves.scale;
}

MatrixId CloneSum::Carrier::arrived() {
  return std::exchange(is_travelling, false) ? channel.received() : channel.incoming();
}

void CloneSum::settle() {
  for (Carrier& carrier : carriers_) carrier.arrived();
}

std::vector<StaleSum::Rows> CloneSum::matrices() const {
  std::vector<Rows> all;
  all.reserve(carriers_.size());
  for (const Carrier& carrier : carriers_)
    all.push_back({carrier.channel.incoming(), carrier.incoming_rows, width_});
  return all;
}

}  // namespace halognn
