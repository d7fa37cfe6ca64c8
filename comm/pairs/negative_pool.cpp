#include "comm/pairs/negative_pool.h"

#include <unordered_map>

namespace halognn {
namespace {

// The start of a random order of the numbers below `all`, in time that does not grow with them.
std::vector<Count> distinct_draws(Count wanted, Count all, Random random) {
  std::unordered_map<Count, Count> moved;
  const auto number_at = [&](Count place) -> Count& {
    return moved.try_emplace(place, place).first->second;
  };
  std::vector<Count> drawn(wanted);
  for (Count at = 0; at < wanted; ++at) {
    const Count displaced = number_at(at);
    drawn[at] = std::exchange(number_at(at + random.below(all - at)), displaced);
  }
  return drawn;
}

}  // namespace

NegativePool::NegativePool(HaloLink& link, const NegativeRule& rule, const NodeData& nodes,
                           std::span<const GlobalId> dataset_rows, Count width)
    : link_(link),
      rule_(rule),
      width_(width),
      rows_(link.device.zero_matrix(rule.pool_size(), width)),
      gradient_(link.device.zero_matrix(rule.pool_size(), width)) {
  const std::span<const Count> numbers =
      nodes.candidate_numbers.empty() ? dataset_rows : nodes.candidate_numbers;
  for (LocalId vertex = 0; vertex < nodes.size(); ++vertex) {
    if (nodes.may_be_target(vertex)) own_candidates_.emplace_back(numbers[vertex], vertex);
  }
  std::ranges::sort(own_candidates_);
  if (link.ranks.size() == 1) return;
  own_rows_ = link.device.zero_matrix(rule.pool_size(), width);
  values_.resize(rule.pool_size() * width);
}

void NegativePool::sum_over_ranks() {
  link_.ranks.start_sum(values_).wait();
  link_.bytes_sent += std::ssize(values_) * Count{sizeof(float)};
}

MatrixId NegativePool::draw(Count epoch, MatrixId owned) {
  Device& device = link_.device;
  const std::vector<Count> drawn =
      distinct_draws(rule_.pool_size(), rule_.candidates, Random(derive_key(rule_.key, epoch)));
  std::vector<std::int64_t> vertices;
  own_places_.clear();
  for (Count place = 0; place < std::ssize(drawn); ++place) {
    const auto found = std::ranges::lower_bound(own_candidates_, std::pair(drawn[place], 0));
    if (found == own_candidates_.end() || found->first != drawn[place]) continue;
    own_places_.push_back(place);
    vertices.push_back(found->second);
  }
  own_vertices_ = device.integers(std::move(vertices));
  if (!own_rows_.id()) {
    device.submit(op::TakeRows{owned, own_vertices_, rows_});
    return rows_;
  }
  // Each row has one owner, so the sum over ranks is exact.
  const Count own = std::ssize(own_places_);
  device.submit(op::Reshape{own_rows_, own, width_});
  device.submit(op::TakeRows{owned, own_vertices_, own_rows_});
  own_values_.resize(own * width_);
  device.download(own_rows_, own_values_);
  std::ranges::fill(values_, 0);
  for (Count at = 0; at < own; ++at)
    std::copy_n(&own_values_[at * width_], width_, &values_[own_places_[at] * width_]);
  sum_over_ranks();
  device.upload(rows_, values_);
  return rows_;
}

void NegativePool::add_gradient_to(MatrixId owned) {
  Device& device = link_.device;
  if (!own_rows_.id()) return device.submit(op::AddRows{gradient_, own_vertices_, owned});
  device.download(gradient_, values_);
  sum_over_ranks();
  for (Count at = 0; at < std::ssize(own_places_); ++at)
    std::copy_n(&values_[own_places_[at] * width_], width_, &own_values_[at * width_]);
  device.upload(own_rows_, own_values_);
  device.submit(op::AddRows{own_rows_, own_vertices_, owned});
}

}  // namespace halognn
