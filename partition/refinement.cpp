// As in label propagation, a batch's vertices choose at once, on all threads and ranks. Every rank
// then goes through the moves in one order, and makes those that still cost no row. A move that
// saves none is made too, since it often opens the way for one that does.
#include "partition/refinement.h"

#include <omp.h>

#include "base/random.h"
#include "graph/label_propagation.h"
#include "partition/nets.h"

namespace halognn {
namespace {

// METIS has the same slack in vertices.
constexpr double refined_vertex_imbalance = 1.04;
constexpr double refined_edge_imbalance = 1.02;
// Without a limit, moves that save no row double the cut. Delayed exchange then diverges, since it
// estimates a vertex's sum from its uncut edges.
constexpr Count most_edges_cut_for_a_row = 2;
// A full part takes vertices only once others have left it, so a sweep needs many.
constexpr Count refining_batches = 61;
constexpr Count fewest_sweeps = 4;
constexpr Count most_sweeps = 40;
constexpr Count edges_for_all_sweeps = 1 << 27;

class Refiner {
 public:
  Refiner(const SpreadGraph& graph, const Capacities& capacities, std::vector<PartId>& owners)
      : graph_(graph),
        owners_(owners),
        nets_(graph, owners),
        loads_(capacities.parts()),
        threads_(omp_get_max_threads(), {.nets_in = std::vector<Count>(capacities.parts())}) {
    Count pins = 0;
    for (PackedId vertex = 0; vertex < graph.rows(); ++vertex) {
      ++loads_[owners[vertex]].vertices;
      for (const auto [part, count] : nets_.pins_of(vertex)) {
        loads_[part].edges += count;
        pins += count;
      }
    }
    const std::vector<Count> vertices = capacities.limits(graph.rows(), refined_vertex_imbalance);
    const std::vector<Count> edges = capacities.limits(pins, refined_edge_imbalance);
    for (Count part = 0; part < capacities.parts(); ++part)
      limits_.push_back({vertices[part], std::max(edges[part], loads_[part].edges)});
  }

  [[nodiscard]] Count rows() const { return nets_.rows(); }

  // Collective.
  void sweep(std::uint64_t key) {
    for (Count batch = 0; batch < refining_batches; ++batch) {
#pragma omp parallel for schedule(dynamic, 64) if (graph_.held.size() > 1 << 18)
      for (GlobalId vertex = batch; vertex < graph_.rows(); vertex += refining_batches)
        choose(static_cast<PackedId>(vertex), key, threads_[omp_get_thread_num()]);
      std::vector<PackedId> words;
      for (Chooser& thread : threads_) {
        words.insert(words.end(), thread.moves.begin(), thread.moves.end());
        thread.moves.clear();
      }
      words = graph_.ranks.joined(std::move(words));
      std::vector<Move> moves;
      for (std::span<const PackedId> rest = words; !rest.empty(); rest = rest.subspan(3 + rest[2]))
        moves.push_back({rest[0], static_cast<PartId>(rest[1]), rest.subspan(3, rest[2])});
      std::ranges::sort(moves, {}, &Move::vertex);
      for (const Move& move : moves) make(move);
    }
  }

 private:
  // It travels as its two numbers, the count of its nets, and the nets.
  struct Move {
    PackedId vertex;
    PartId to;
    std::span<const PackedId> nets;

    // An edge lives with the end whose row is not sent, so a vertex brings one for each of its
    // nets.
    [[nodiscard]] Bulk bulk() const { return {1, std::ssize(nets)}; }
  };

  struct alignas(128) Chooser {
    std::vector<Count> nets_in;  // By part. It is zero between two choices.
    std::vector<PartId> touched;
    std::vector<PackedId> moves;
  };

  [[nodiscard]] bool has_room(const Move& move) const {
    return (loads_[move.to] + move.bulk()).is_within(limits_[move.to]);
  }

  [[nodiscard]] Count edges_cut_by(PackedId vertex, PartId to) const {
    Count cut = 0;
    for (const PackedId neighbour : graph_.held[vertex]) {
      if (owners_[neighbour] == owners_[vertex] && neighbour != vertex) ++cut;
      if (owners_[neighbour] == to) --cut;
    }
    return cut;
  }

  void choose(PackedId vertex, std::uint64_t key, Chooser& chooser) const {
    const auto nets = nets_.around(vertex);
    const PartId from = owners_[vertex];
    Count staying = 0;  // The nets that would still touch its part.
    for (const PackedId net : nets) {
      for (const auto [part, count] : nets_.pins_of(net)) {
        if (part == from) {
          staying += count > 1 ? 1 : 0;
        } else if (chooser.nets_in[part]++ == 0) {
          chooser.touched.push_back(part);
        }
      }
    }
    std::pair<Count, std::uint64_t> best;  // The rows saved, and a number that breaks ties.
    PartId to = from;
    for (const PartId part : chooser.touched) {
      const Count saved = std::exchange(chooser.nets_in[part], 0) - staying;
      if (saved < best.first) continue;
      const std::pair merit(saved, derive_key(key, vertex, part));
      if (merit > best && has_room({vertex, part, nets}))
        std::tie(best, to) = std::pair(merit, part);
    }
    chooser.touched.clear();
    if (to == from || edges_cut_by(vertex, to) > most_edges_cut_for_a_row * best.first) return;
    chooser.moves.insert(chooser.moves.end(), {vertex, to, static_cast<PackedId>(nets.size())});
    chooser.moves.insert(chooser.moves.end(), nets.begin(), nets.end());
  }

  void make(const Move& move) {
    if (!has_room(move)) return;
    const PartId from = owners_[move.vertex];
    Count saved = 0;
    for (const PackedId net : move.nets) {
      for (const auto [part, count] : nets_.pins_of(net)) {
        if (part == move.to) ++saved;
        if (part == from && count > 1) --saved;
      }
    }
    if (saved < 0) return;
    for (const PackedId net : move.nets) nets_.move_pin(net, from, move.to);
    loads_[from] = loads_[from] - move.bulk();
    loads_[move.to] = loads_[move.to] + move.bulk();
    owners_[move.vertex] = move.to;
  }

  const SpreadGraph& graph_;
  std::vector<PartId>& owners_;
  Nets nets_;
  std::vector<Bulk> loads_;
  std::vector<Bulk> limits_;
  std::vector<Chooser> threads_;
};

}  // namespace

std::optional<std::vector<PartId>> refined_owners(const SpreadGraph& graph,
                                                  const Capacities& capacities,
                                                  std::vector<PartId> owners, std::uint64_t seed) {
  Refiner refiner(graph, capacities, owners);
  const Count start = refiner.rows();
  const Count sweeps =
      std::clamp(edges_for_all_sweeps / (graph.size() + graph.rows()), fewest_sweeps, most_sweeps);
  for (Count sweep = 0; sweep < sweeps && refiner.rows() > 0; ++sweep)
    refiner.sweep(derive_key(seed, sweep));
  if (100 * refiner.rows() >= 99 * start) return std::nullopt;
  return owners;
}

}  // namespace halognn
