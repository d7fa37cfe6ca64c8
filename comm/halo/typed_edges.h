// The edges of one type as a graph of their own, on only the vertices and the replicas that they
// touch. After one pass over all edges, a type costs what its own edges do.
#pragma once

#include "comm/mpi/communicator.h"
#include "graph/shard.h"

namespace halognn {

struct TypedEdges {
  EdgeBlocks edges;
  Replicas copies;
  Replicas partials;
  std::vector<LocalId> vertices;  // They are numbered from 0. An empty list means all.
};

class EdgesByType {
 public:
  // It refers to the topology.
  explicit EdgesByType(const ShardTopology& topology);

  // Collective.
  TypedEdges of(Communicator& ranks, std::int32_t type);

 private:
  // Numbers some ids from 0, in ascending order, in time that does not grow with the others.
  class Numbering {
   public:
    explicit Numbering(Count ids) : numbers_(ids, unused) {}

    void add(LocalId id);
    // Returns the ids that were added. With `all`, each of the others keeps a number too.
    const std::vector<LocalId>& settle(bool all = false);
    [[nodiscard]] Count size() const { return std::ssize(ids_); }
    [[nodiscard]] LocalId operator[](LocalId id) const { return numbers_[id]; }
    void clear();

   private:
    static constexpr LocalId unused = -1;

    std::vector<LocalId> numbers_;
    std::vector<LocalId> ids_;
  };

  // Calls visit(block's place in EdgeBlocks::all(), row, edge's place in the block).
  template <class Visit>
  void for_each_edge(std::int32_t type, Visit visit) const;

  const ShardTopology& topology_;
  BasicCsr<Count> by_type_;
  Numbering owned_;
  Numbering copies_;
  Numbering partials_;
};

}  // namespace halognn
