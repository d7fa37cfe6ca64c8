#include "datasets/types/joined_times.h"

#include <cmath>
#include <map>
#include <set>

#include "base/error.h"

namespace halognn {
namespace {

// Sets what the times of all tables have in common.
void require_like_times(const Times& own, Times& all) {
  if (!all.origin.empty() && all.are_dates != own.are_dates) {
    throw InputError("{} has dates, and {} has numbers; write the times of all tables in one way",
                     (all.are_dates ? all : own).origin, (all.are_dates ? own : all).origin);
  }
  // Years, days such as 20240131, seconds and milliseconds are all this far apart.
  const auto is_far_below = [](const Times& low, const Times& high) {
    return low.last >= 1000 && high.first > 50 * low.last;
  };
  if (!all.origin.empty() && !own.are_dates && (is_far_below(own, all) || is_far_below(all, own))) {
    throw InputError(
        "{} runs from {} to {}, and {} from {} to {}; give the times of all tables one unit",
        all.origin, all.first, all.last, own.origin, own.first, own.last);
  }
  if (all.origin.empty()) all = {{}, own.are_dates, own.origin, own.first, own.last};
}

// A row whose tables give no time has the latest time of the rows that its keys name.
class NodeTimes {
 public:
  NodeTimes(const std::deque<NodeSet>& sets, const std::deque<EdgePart>& edges, Count nodes,
            Times& kind)
      : times(nodes, NAN) {
    for (const NodeSet& set : sets) {
      for (const NodePart& part : set.parts) {
        if (part.listed.times.values.empty()) continue;
        require_like_times(part.listed.times, kind);
        settled_.insert(&set);
        part.listed.times.values.for_each(
            [&](Count at, double time) { raise(set.dataset_row(part.rows[at]), time); });
      }
    }
    for (const EdgePart& part : edges) {
      if (part.is_key) keys_.emplace(part.source, &part);
    }
    for (const NodeSet& set : sets) order_keys(set);
    // One round settles keys that form no cycle, and the next shows that.
    constexpr Count most_rounds = 200;
    for (Count round = 0; !kind.origin.empty() && pass_times_on(); ++round) {
      if (round < most_rounds) continue;
      throw InputError(
          "rows take their times through chains of over {} keys; give the tables that refer to "
          "themselves a time-column",
          most_rounds);
    }
  }

  std::vector<double> times;

 private:
  bool raise(GlobalId row, double time) {
    if (std::isnan(time) || times[row] >= time) return false;
    times[row] = time;
    return true;
  }

  // A type's keys come after those of the types that they name.
  void order_keys(const NodeSet& set) {
    if (!settled_.insert(&set).second) return;
    for (auto [key, end] = keys_.equal_range(&set); key != end; ++key) {
      order_keys(*key->second->target);
      ordered_.push_back(key->second);
    }
  }

  // Says whether any time has changed.
  bool pass_times_on() {
    bool changed = false;
    for (const EdgePart* key : ordered_) {
      key->raw.edges.ends.for_each([&](Count /*edge*/, Ends ends) {
        changed |= raise(key->source->dataset_row(ends.source),
                         times[key->target->dataset_row(ends.destination)]);
      });
    }
    return changed;
  }

  std::set<const NodeSet*> settled_;
  std::multimap<const NodeSet*, const EdgePart*> keys_;
  std::vector<const EdgePart*> ordered_;
};

}  // namespace

void join_times(const std::deque<NodeSet>& sets, const std::deque<EdgePart>& edges,
                RawDataset& raw) {
  Times kind;
  const NodeTimes nodes(sets, edges, raw.dataset.nodes.size(), kind);
  if (!kind.origin.empty())
    raw.node_times = {Spool<double>(nodes.times), kind.are_dates, kind.origin};
  for (const EdgePart& part : edges) {
    if (!part.raw.edge_times.values.empty()) require_like_times(part.raw.edge_times, kind);
  }
  raw.edge_times = std::move(kind);
}

}  // namespace halognn
