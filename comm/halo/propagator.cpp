#include "comm/halo/propagator.h"

#include <deque>
#include <map>
#include <optional>

namespace halognn {
namespace {

class ExactPropagator final : public Propagator {
 public:
  explicit ExactPropagator(std::shared_ptr<Exchange> exchange) : exchange_(std::move(exchange)) {}

  void run(const PropagationStep& step) override {
    exchange_->run(step.encoding, step.input, step.output, step.accumulate);
  }

 private:
  std::shared_ptr<Exchange> exchange_;
};

class LocalPropagator final : public Propagator {
 public:
  LocalPropagator(Device& device, Adjacency local, std::shared_ptr<Exchange> first_epoch)
      : device_(device), local_(std::move(local)), first_epoch_(std::move(first_epoch)) {}

  void run(const PropagationStep& step) override {
    if (first_epoch_ && step.epoch == 1)
      return first_epoch_->run(step.encoding, step.input, step.output, step.accumulate);
    first_epoch_.reset();
    device_.submit(op::Aggregate{local_, step.input, step.output, step.accumulate});
  }

 private:
  Device& device_;
  Adjacency local_;
  std::shared_ptr<Exchange> first_epoch_;
};

class DelayedPropagator final : public Propagator, public StaleRows {
 public:
  DelayedPropagator(HaloLink& link, const DelayedSetup& setup)
      : device_(link.device),
        local_(setup.local),
        width_(setup.width),
        delay_(setup.delay),
        vertices_(setup.vertices),
        lag_(setup.correction.two_rounds ? 2 : 1),
        correction_(device_.zero_matrix(setup.rows, width_)),
        first_epoch_(std::make_unique<Exchange>(link, setup.correction, width_,
                                                HaloBuffers(device_, &link.pool))) {
    // Slices have at most two widths, and `lag_` of them are on their way at once.
    for (const Count width : {width_ / delay_, divide_up(width_, delay_)}) {
      if (width == 0 || slice_inputs_.contains(width)) continue;
      slice_inputs_[width] = device_.zero_matrix(setup.rows, width);
      for (Count turn = 0; turn < lag_; ++turn) {
        carriers_.try_emplace({width, turn}, link, setup.correction, setup.rows, width);
      }
    }
  }

  void run(const PropagationStep& step) override {
    if (step.epoch == 1) {
      first_epoch_->run(step.encoding, step.input, correction_, false);
    } else {
      first_epoch_.reset();
      advance_slices(step.epoch);
      send_slice(step);
    }
    device_.submit(op::CopyColumns{correction_, 0, step.output, 0, width_, step.accumulate});
    device_.submit(op::Aggregate{local_, step.input, step.output, true});
  }

  void settle() override {
    for (Slice& slice : travelling_) slice.advance_to(Stage::finished);
  }

  [[nodiscard]] std::vector<Rows> matrices() const override {
    std::vector<Rows> all{{correction_, width_, vertices_}};
    for (const auto& [key, carrier] : carriers_)
      all.push_back({carrier.sums, key.first, vertices_});
    return all;
  }

  void resume_after(Count epoch) override {
    for (Count sent = std::max<Count>(epoch - lag_ + 1, 2); sent <= epoch; ++sent) {
      if (const auto slice = slice_of(sent))
        travelling_.emplace_back(*slice).stage = Stage::finished;
    }
  }

 private:
  enum class Stage { started, relayed, finished };

  struct Carrier {
    Carrier(HaloLink& link, const Route& route, Count rows, Count width)
        : exchange(link, route, width, HaloBuffers(link.device)),
          sums(link.device.zero_matrix(rows, width)) {}

    Exchange exchange;
    Matrix sums;
  };

  struct Slice {
    Count first_column;
    Count width;
    Count due_epoch;
    Carrier* carrier;
    Stage stage = Stage::started;

    void advance_to(Stage wanted) {
      if (stage < Stage::relayed) carrier->exchange.relay();
      if (stage < Stage::finished && wanted == Stage::finished) carrier->exchange.finish();
      stage = std::max(stage, wanted);
    }
  };

  // A slice takes effect in a fixed epoch, however early its rows came, so that runs repeat.
  void advance_slices(Count epoch) {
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
  std::optional<Slice> slice_of(Count epoch) {
    const Count index = epoch % delay_;
    const Count first = index * width_ / delay_;
    const Count width = (index + 1) * width_ / delay_ - first;
    if (width == 0) return std::nullopt;
    return Slice{first, width, epoch + lag_, &carriers_.at({width, epoch % lag_})};
  }

  void send_slice(const PropagationStep& step) {
    const std::optional<Slice> slice = slice_of(step.epoch);
    if (!slice) return;
    const Matrix& input = slice_inputs_.at(slice->width);
    device_.submit(op::CopyColumns{step.input, slice->first_column, input, 0, slice->width});
    slice->carrier->exchange.start(step.encoding, input, slice->carrier->sums, false);
    travelling_.push_back(*slice);
  }

  Device& device_;
  Adjacency local_;
  Count width_;
  Count delay_;
  std::span<const LocalId> vertices_;
  Count lag_;  // Epochs from sending a slice to using it: one for each round of messages.
  Matrix correction_;
  std::unique_ptr<Exchange> first_epoch_;
  std::map<Count, Matrix> slice_inputs_;
  std::map<std::pair<Count, Count>, Carrier> carriers_;
  std::deque<Slice> travelling_;
};

}  // namespace

std::unique_ptr<Propagator> exact_propagator(std::shared_ptr<Exchange> exchange) {
  return std::make_unique<ExactPropagator>(std::move(exchange));
}

std::unique_ptr<Propagator> local_propagator(Device& device, Adjacency local,
                                             std::shared_ptr<Exchange> first_epoch) {
  return std::make_unique<LocalPropagator>(device, std::move(local), std::move(first_epoch));
}

std::unique_ptr<Propagator> delayed_propagator(HaloLink& link, const DelayedSetup& setup) {
  return std::make_unique<DelayedPropagator>(link, setup);
}

}  // namespace halognn
