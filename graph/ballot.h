// Counts votes for a few of many labels, in time and memory proportional to those few.
#pragma once

#include <utility>
#include <vector>

#include "base/ids.h"

namespace halognn {

class Ballot {
 public:
  struct Tally {
    PackedId label;
    Count votes;
  };

  void vote(PackedId label) {
    std::uint32_t& slot = slot_of(label);
    if (slot != 0) {
      ++tallies_[slot - 1].votes;
      return;
    }
    tallies_.push_back({label, 1});
    slot = static_cast<std::uint32_t>(tallies_.size());
    if (4 * tallies_.size() > slots_.size()) grow();
  }

  // Ends the count. The caller may reorder the result, which lasts until the next call.
  std::vector<Tally>& close() {
    // A search passes only over earlier labels, so the latest must go first.
    for (auto tally = tallies_.rbegin(); tally != tallies_.rend(); ++tally)
      slot_of(tally->label) = 0;
    closed_.swap(tallies_);
    tallies_.clear();
    return closed_;
  }

 private:
  std::uint32_t& slot_of(PackedId label) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = (label * 0x9e3779b97f4a7c15ULL >> 32U) & mask;
    while (slots_[at] != 0 && tallies_[slots_[at] - 1].label != label) at = (at + 1) & mask;
    return slots_[at];
  }

  void grow() {
    slots_.assign(2 * slots_.size(), 0);
    std::uint32_t number = 0;
    for (const Tally& tally : tallies_) slot_of(tally.label) = ++number;
  }

  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(1024);  // A tally's place, from 1.
  std::vector<Tally> tallies_;
  std::vector<Tally> closed_;
};

}  // namespace halognn
