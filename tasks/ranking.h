// The areas and the ranks of scores that are spread over ranks. No rank ever holds them all.
#pragma once

#include <bit>
#include <cstdint>

#include "comm/mpi/communicator.h"
#include "tasks/scores.h"

namespace halognn {

// Sorts by column, and then from the highest score down. The last bit is the truth.
using RankedEntry = std::uint64_t;

inline RankedEntry ranked_entry(Count column, float score, bool truth) {
  const auto bits = std::bit_cast<std::uint32_t>(score + 0.0F);  // Adding zero makes -0 into 0.
  const std::uint32_t descending = bits >> 31U != 0 ? bits : bits ^ 0x7fffffffU;
  return static_cast<RankedEntry>(column) << 33U | RankedEntry{descending} << 1U |
         (truth ? 1U : 0U);
}

// Collective. Equal scores count as one threshold. A column of one truth has no areas.
std::vector<std::optional<Areas>> areas_of(Communicator& ranks, std::vector<RankedEntry> entries,
                                           Count columns);

// Collective. The entries are links and the negatives that they share, in one column. Sets the
// areas, the reciprocal rank, and the hits at each cutoff that `scores` has.
void rank_links(Communicator& ranks, std::vector<RankedEntry> entries, SplitScores& scores);

}  // namespace halognn
