#include "datasets/ids/dangling_edges.h"

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"

namespace halognn {
namespace {

// 7, 007, 7.0 and 7e+00 have one key, and so have Ann and "ann ".
std::string loose_id(std::string_view id) {
  const std::string key(trimmed(folded(id), " \t\r\n'\""));
  if (const auto whole = parse_count(key)) return std::to_string(*whole);
  const auto number = parse_number(key);
  return number && std::abs(*number) < 0x1p53 ? fmt::to_string(*number) : key;
}

}  // namespace

bool is_rounded_number(std::string_view id) {
  const auto number =
      contains_any(id, ".+") ? parse_number(id, contains(id, ",") ? ',' : '.') : std::nullopt;
  if (!number) return false;
  const std::size_t plus = id.find('+', 1);
  if (plus == std::string_view::npos) return id.ends_with(".0") && std::abs(*number) >= 0x1p53;
  // numpy.savetxt writes every digit before its exponent.
  const Count digits =
      std::ranges::count_if(id.substr(0, plus), [](char byte) { return std::isdigit(byte) != 0; });
  return std::abs(*number) >= 0x1p53 || digits <= parse_count(id.substr(plus + 1)).value_or(0);
}

EdgeList edges_between_rows(const Blocks<std::vector<GlobalId>>& pairs, const SpooledEdgeData& data,
                            const NodeCount& count, const PlaceOfRow& place_of, bool drop,
                            const Notify& notify) {
  DanglingEdges dangling(drop, fmt::format("{}, with {} rows from 0,", count.witness, count.nodes));
  const auto is_row = [&](GlobalId id) { return id >= 0 && id < count.nodes; };
  const bool has_data = data.width() > 0;
  const Count step = rows_per_block(data.width());
  EdgeList edges;
  Count first = 0;
  pairs([&](const std::vector<GlobalId>& ids) {
    const Count size = std::ssize(ids) / 2;
    EdgeData own;
    for (Count edge = 0, at = 0; edge < size; ++edge, at = at + 1 == step ? 0 : at + 1) {
      if (at == 0) own = data.read(first + edge, std::min(step, size - edge));
      const GlobalId source = ids[2 * edge];
      const GlobalId destination = ids[2 * edge + 1];
      if (is_row(source) && is_row(destination)) {
        edges.add(source, destination);
        if (has_data) edges.data.append(own, at);
      } else {
        dangling.add(std::to_string(is_row(source) ? destination : source),
                     [&] { return place_of(first + edge); });
      }
    }
    first += size;
  });
  dangling.settle(edges, count.nodes, notify);
  return edges;
}

void DanglingEdges::add(std::string_view id, const Place& place) {
  constexpr std::size_t most_kept = 1000;
  if (count_++ == 0) {
    first_ =
        fmt::format("{}: {} has no node {}{}", place(), node_file_, quote(id),
                    id.empty() ? ", which is a missing value, as in a row of units or totals" : "");
  }
  if (places_.size() < most_kept && !places_.contains(id)) places_.emplace(id, place());
}

void DanglingEdges::settle(const EdgeList& kept, Count nodes, const Notify& notify) const {
  if (count_ == 0) return;
  refuse_shift(kept, {0, nodes, 0, nodes - 1});
  refuse_or_drop(kept.size(), notify);
}

void DanglingEdges::settle(const EdgeList& kept, const IdIndex& ids, const Notify& notify) const {
  if (count_ == 0) return;
  refuse_other_spellings(ids);
  for (const Count first : {0, 1}) {
    const auto row_of = [&](Count id) { return ids.find(std::to_string(id)); };
    const Numbering numbering{first, ids.size(), row_of(first), row_of(first + ids.size() - 1)};
    if (numbering.first_row != IdIndex::absent && numbering.last_row != IdIndex::absent)
      refuse_shift(kept, numbering);
  }
  refuse_or_drop(kept.size(), notify);
}

void DanglingEdges::refuse_other_spellings(const IdIndex& ids) const {
  std::map<std::string, const std::string*> unknown;
  for (const auto& [id, place] : places_) unknown.emplace(loose_id(id), &id);
  const auto rounded = [](const std::string& place, std::string_view id) {
    return InputError("{}: the id {} is a rounded number; export the ids again, as text", place,
                      quote(id));
  };
  std::vector<std::pair<const std::string*, std::string_view>> twins;
  for (Count row = 0; row < ids.size(); ++row) {
    const std::string_view id = text_at(ids.texts(), row);
    if (const auto twin = unknown.find(loose_id(id)); twin != unknown.end()) {
      twins.emplace_back(twin->second, id);
    } else if (!drop_ && is_rounded_number(id)) {
      throw rounded(first_ + ", and lists another", id);
    }
  }
  // Among many ids that are truly absent, a few may resemble others by chance.
  if (!twins.empty() && (!drop_ || 10 * twins.size() >= unknown.size())) {
    const auto& [in_edges, in_nodes] = twins[0];
    throw InputError("{}: the id {} is spelt {} in {}, and ids are exact text; spell both alike",
                     places_.at(*in_edges), quote(*in_edges), quote(in_nodes), node_file_);
  }
  for (const auto& [id, place] : places_) {
    if (is_rounded_number(id)) throw rounded(place, id);
  }
}

// The only unknown id lies just past one end of the nodes, and no edge names the other end.
void DanglingEdges::refuse_shift(const EdgeList& kept, const Numbering& numbering) const {
  const auto unknown = places_.size() == 1 ? parse_count(places_.begin()->first) : std::nullopt;
  if (unknown != (numbering.first_id == 0 ? numbering.nodes : 0)) return;
  const GlobalId other_end = numbering.first_id == 0 ? numbering.first_row : numbering.last_row;
  bool named = false;
  kept.ends.for_each([&](Count /*edge*/, Ends ends) {
    named = named || (side_ != Side::target && ends.source == other_end) ||
            (side_ != Side::source && ends.destination == other_end);
  });
  if (named) return;
  throw InputError(
      "{}; the edges seem to count from {} and the nodes from {}, so {} every id in the edges",
      first_, 1 - numbering.first_id, numbering.first_id,
      numbering.first_id == 0 ? "subtract 1 from" : "add 1 to");
}

void DanglingEdges::refuse_or_drop(Count kept, const Notify& notify) const {
  if (count_ > kept && (kept == 0 || !drop_)) {
    throw InputError(
        "{}, and {} of {} edges dangle like it; check that both files use the same ids, and "
        "--id-column{}",
        first_, count_, count_ + kept,
        kept == 0 ? "" : "; if the nodes are a sample of the graph, pass --drop-dangling");
  }
  if (!drop_) {
    throw InputError("{}; add it, or pass --drop-dangling to leave out the {} edge(s) that dangle",
                     first_, count_);
  }
  notify(fmt::format("dropped {} dangling edge(s); the first is at {}", count_, first_));
}

}  // namespace halognn
