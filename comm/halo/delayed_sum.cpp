#include "comm/halo/delayed_sum.h"

namespace halognn {

DelayedSum::DelayedSum(HaloLink& link, const Setup& setup)
    : device_(link.device),
      setup_(setup),
      lag_(setup.correction.two_rounds ? 2 : 1),
      correction_(device_.zero_matrix(setup.rows, setup.width)),
      first_epoch_(std::make_unique<Exchange>(link, setup.correction, setup.width,
                                              HaloBuffers(link, HaloBuffers::Use::pooled))) {
  // Slices have at most two widths, and `lag_` of them are on their way at once.
  for (const Count width : {setup.width / setup.delay, divide_up(setup.width, setup.delay)}) {
    if (width == 0 || slice_inputs_.contains(width)) continue;
    slice_inputs_[width] = device_.zero_matrix(setup.rows, width);
    for (Count turn = 0; turn < lag_; ++turn) {
      carriers_.try_emplace(
          {width, turn}, Carrier{{link, setup.correction, width, {link, HaloBuffers::Use::delayed}},
                                 device_.zero_matrix(setup.rows, width)});
    }
  }
}

void DelayedSum::forward(Count epoch, const Encoding& encoding, MatrixId input, MatrixId output,
                         bool accumulate) {
  if (epoch == 1) {
    first_epoch_->run(encoding, input, correction_, false);
  } else {
    first_epoch_.reset();
    advance_slices(epoch);
    if (const std::optional<Slice> slice = slice_of(epoch)) {
      const Matrix& columns = slice_inputs_.at(slice->width);
      device_.submit(op::CopyColumns{input, slice->first_column, columns, 0, slice->width});
      slice->carrier->exchange.start(encoding, columns, slice->carrier->sums, false);
      travelling_.push_back(*slice);
    }
  }
  device_.submit(op::CopyColumns{correction_, 0, output, 0, setup_.width, accumulate});
  device_.submit(op::Aggregate{setup_.local, input, output, true});
}

void DelayedSum::settle() {
  for (Slice& slice : travelling_) slice.advance_to(Stage::finished);
}

std::vector<DelayedSum::Rows> DelayedSum::matrices() const {
  std::vector<Rows> all{{correction_, setup_.rows, setup_.width, setup_.vertices}};
  for (const auto& [key, carrier] : carriers_)
    all.push_back({carrier.sums, setup_.rows, key.first, setup_.vertices});
  return all;
}

void DelayedSum::resume_after(Count epoch) {
  for (Count sent = std::max<Count>(epoch - lag_ + 1, 2); sent <= epoch; ++sent) {
    if (const auto slice = slice_of(sent)) travelling_.emplace_back(*slice).stage = Stage::finished;
  }
}

void DelayedSum::Slice::advance_to(Stage wanted) {
  if (stage < Stage::relayed) carrier->exchange.relay();
  if (stage < Stage::finished && wanted == Stage::finished) carrier->exchange.finish();
  stage = std::max(stage, wanted);
}

// A slice takes effect in a fixed epoch, however early its rows came, so that runs repeat.
void DelayedSum::advance_slices(Count epoch) {
  if (!travelling_.empty() && travelling_.front().due_epoch == epoch) {
    Slice& slice = travelling_.front();
    slice.advance_to(Stage::finished);
    device_.submit(
        op::CopyColumns{slice.carrier->sums, 0, correction_, slice.first_column, slice.width});
    travelling_.pop_front();
  }
  for (Slice& slice : travelling_) slice.advance_to(Stage::relayed);
}

// Some epochs have no slice if the delay is longer than the width.
std::optional<DelayedSum::Slice> DelayedSum::slice_of(Count epoch) {
  const Count index = epoch % setup_.delay;
  const Count first = index * setup_.width / setup_.delay;
  const Count width = (index + 1) * setup_.width / setup_.delay - first;
  if (width == 0) return std::nullopt;
  return Slice{first, width, epoch + lag_, &carriers_.at({width, epoch % lag_})};
}

}  // namespace halognn
