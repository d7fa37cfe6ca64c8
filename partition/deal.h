// Passes data among the ranks in rounds, so that little of it is on its way at once.
#pragma once

#include "comm/mpi/communicator.h"

namespace halognn {

// About how many numbers a rank sends in a round.
inline constexpr Count round_values = 1 << 20;

// The parts are dealt to the ranks like cards. A rank covers the cuts into its own parts, and
// writes their shards. Ranks beyond the number of parts have no share in those two steps.
inline Count rank_of_part(const Communicator& ranks, Count part) { return part % ranks.size(); }

inline std::vector<PartId> own_parts(const Communicator& ranks, Count parts) {
  std::vector<PartId> own;
  for (Count part = ranks.rank(); part < parts; part += ranks.size())
    own.push_back(narrow<PartId>(part));
  return own;
}

// What some values belong to. Consecutive sends with the same label may arrive as one.
struct Label {
  PackedId row = 0;
  std::uint32_t part = 0;

  bool operator==(const Label&) const = default;
};

// Collective. In each of its `rounds`, a rank runs fill(round, send), which calls send(rank, label,
// values) any number of times. That rank then runs take(label, values), in the order of the rounds,
// the senders and their calls. Both may throw, and neither may communicate.
template <class T, class Fill, class Take>
void deal(Communicator& ranks, Count rounds, Fill fill, Take take) {
  if (ranks.size() == 1) {
    const auto send = [&](Count /*rank*/, Label label, std::span<const T> values) {
      take(label, values);
    };
    return ranks.together([&] {
      for (Count round = 0; round < rounds; ++round) fill(round, send);
    });
  }
  struct Parcel {
    Label label;
    std::size_t size;
  };
  for (Count round = 0, most = -ranks.least(-rounds); round < most; ++round) {
    std::vector<std::vector<Parcel>> parcels(ranks.size());
    std::vector<std::vector<T>> contents(ranks.size());
    const auto send = [&](Count rank, Label label, std::span<const T> values) {
      if (parcels[rank].empty() || parcels[rank].back().label != label)
        parcels[rank].push_back({label, 0});
      parcels[rank].back().size += values.size();
      contents[rank].insert(contents[rank].end(), values.begin(), values.end());
    };
    ranks.together([&] {
      if (round < rounds) fill(round, send);
    });
    parcels = ranks.all_to_all(std::move(parcels));
    contents = ranks.all_to_all(std::move(contents));
    ranks.together([&] {
      for (Count sender = 0; sender < ranks.size(); ++sender) {
        std::span<const T> rest = contents[sender];
        for (const auto& [label, size] : parcels[sender]) {
          take(label, rest.first(size));
          rest = rest.subspan(size);
        }
      }
    });
  }
}

// The same, for blocks of a file. The ranks take turns to run fill(block, send), so what a rank
// takes is in the file's order.
template <class T, class Fill, class Take>
void deal_in_order(Communicator& ranks, Count blocks, Fill fill, Take take) {
  deal<T>(
      ranks, divide_up(blocks - ranks.rank(), ranks.size()),
      [&](Count round, const auto& send) { fill(round * ranks.size() + ranks.rank(), send); },
      take);
}

}  // namespace halognn
