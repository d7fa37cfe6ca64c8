#include "partition/nets.h"

#include "partition/tallied.h"

namespace halognn {
namespace {

constexpr std::uint16_t most_pins = UINT16_MAX;
// A vertex in more is slow to weigh, and seldom the last of its part in any.
constexpr Count most_nets = 64;

struct NetPins {
  PackedId net;
  Nets::Pins pins;
};

// Calls visit(neighbour, whether it is the hub of their edge) once for each.
template <class Visit>
void for_each_neighbour(const SpreadGraph& graph, PackedId vertex, Visit visit) {
  const std::pair own(graph.degree(vertex), vertex);
  PackedId last = vertex;
  for (const PackedId neighbour : graph.held[vertex]) {
    if (std::exchange(last, neighbour) != neighbour && neighbour != vertex)
      visit(neighbour, std::pair(graph.degree(neighbour), neighbour) > own);
  }
}

// Also sets each row's size in `around`.
std::vector<NetPins> count_pins(const SpreadGraph& graph, const std::vector<PartId>& owners,
                                Graph& around) {
  return tallied<NetPins>(
      graph.rows(), 256, [&](Count row, Ballot& ballot, std::vector<NetPins>& own) {
        const auto vertex = static_cast<PackedId>(row);
        Count nets = 0;
        bool is_hub = false;
        for_each_neighbour(graph, vertex, [&](PackedId neighbour, bool is_higher) {
          is_hub |= !is_higher;
          nets += is_higher ? 1 : 0;
          if (!is_higher) ballot.vote(owners[neighbour]);
        });
        around.offsets[row + 1] = nets > most_nets ? 0 : nets + (is_hub ? 1 : 0);
        if (is_hub) ballot.vote(owners[vertex]);
        for (const auto [part, votes] : ballot.close())
          own.push_back({vertex,
                         {static_cast<PartId>(part),
                          static_cast<std::uint16_t>(std::min<Count>(votes, most_pins))}});
      });
}

}  // namespace

Nets::Nets(const SpreadGraph& graph, const std::vector<PartId>& owners) {
  std::vector<NetPins> counted;
  graph.ranks.together([&] {
    around_.offsets.resize(graph.offsets.size());
    counted = count_pins(graph, owners, around_);
    std::partial_sum(around_.offsets.begin(), around_.offsets.end(), around_.offsets.begin());
    around_.entries.resize(around_.size());
    nets_.resize(graph.rows());
  });
#pragma omp parallel for schedule(dynamic, 256)
  for (Count row = 0; row < graph.rows(); ++row) {
    if (around_.degree(row) == 0) continue;
    Count next = around_.offsets[row];
    for_each_neighbour(graph, static_cast<PackedId>(row), [&](PackedId neighbour, bool is_higher) {
      if (is_higher) around_.entries[next++] = neighbour;
    });
    if (next < around_.offsets[row + 1]) around_.entries[next] = static_cast<PackedId>(row);
  }
  // A net's counts are side by side.
  for (const auto [number, pins] : graph.ranks.joined(std::move(counted))) {
    Net& net = nets_[number];
    if (net.parts == 0) net.first = std::ssize(pins_);
    if (net.parts > 0) ++rows_;
    net.room = ++net.parts;
    pins_.push_back(pins);
  }
}

void Nets::move_pin(PackedId net, PartId from, PartId to) {
  Net& own = nets_[net];
  const std::span all(pins_.data() + own.first, own.parts);
  const auto joined = std::ranges::find(all, to, &Pins::part);
  if (joined != all.end() && joined->count < most_pins) ++joined->count;
  const auto left = std::ranges::find(all, from, &Pins::part);
  if (left != all.end() && left->count < most_pins) --left->count;
  if (left != all.end() && left->count == 0) {
    *left = all.back();
    --own.parts;
    --rows_;
  }
  if (joined == all.end()) add(own, {to, 1});
}

void Nets::add(Net& net, Pins pins) {
  if (net.parts == net.room) {
    const auto first = std::ssize(pins_);
    net.room = 2 * net.room + 1;
    pins_.resize(first + net.room);
    std::copy_n(pins_.begin() + net.first, net.parts, pins_.begin() + first);
    net.first = first;
  }
  pins_[net.first + net.parts++] = pins;
  ++rows_;
}

}  // namespace halognn
