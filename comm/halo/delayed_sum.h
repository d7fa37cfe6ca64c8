// A sum under delayed exchange: y = L z + C, where each epoch renews one of `delay` slices of C's
// columns.
//
// The first epoch is exact, and fills C. With a delay of R and W columns, each later epoch e sends
// slice k = e mod R, which is columns [kW / R, (k + 1)W / R). The slice travels while the epoch
// goes on, and takes effect in epoch e + 1, or e + 2 on a route of two rounds. For R = 3 and one
// round, this is the epoch whose z each slice of C has, with a star where the slice is sent:
//
//   epoch     1   2   3   4   5   6
//   slice 0   1   1   1*  3   3   3*
//   slice 1   1   1   1   1*  4   4
//   slice 2   1   1*  2   2   2*  5
//
// L needs uncut edges for its estimate, so training can diverge if owners cut over half of them.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "comm/halo/exchange.h"
#include "comm/halo/stale_sum.h"

namespace halognn {

class DelayedSum final : public StaleSum {
 public:
  struct Setup {
    Adjacency local;   // L, the rescaled interior block.
    Route correction;  // A - L.
    Count rows;
    Count width;
    Count delay;
    std::span<const LocalId> vertices;
  };

  DelayedSum(HaloLink& link, const Setup& setup);

  void forward(Count epoch, const Encoding& encoding, MatrixId input, MatrixId output,
               bool accumulate) override;
  void settle() override;
  [[nodiscard]] std::vector<Rows> matrices() const override;
  void resume_after(Count epoch) override;

 private:
  enum class Stage { started, relayed, finished };

  struct Carrier {
    Exchange exchange;
    Matrix sums;
  };

  struct Slice {
    Count first_column;
    Count width;
    Count due_epoch;
    Carrier* carrier;
    Stage stage = Stage::started;

    void advance_to(Stage wanted);
  };

  void advance_slices(Count epoch);
  std::optional<Slice> slice_of(Count epoch);

  Device& device_;
  Setup setup_;
  Count lag_;  // Epochs from sending a slice to using it: one for each round of messages.
  Matrix correction_;
  std::unique_ptr<Exchange> first_epoch_;
  std::map<Count, Matrix> slice_inputs_;
  std::map<std::pair<Count, Count>, Carrier> carriers_;
  std::deque<Slice> travelling_;
};

}  // namespace halognn
