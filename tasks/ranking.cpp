// A sample sort gives each rank one stretch of the order, and keeps equal scores together. Equal
// entries travel as one, so that a model that ties all its scores does not fill one rank.
#include "tasks/ranking.h"

#include <algorithm>
#include <cmath>
#include <parallel/algorithm>

namespace halognn {
namespace {

// Areas are summed as whole numbers of this size, so that all ranks get the same bits.
constexpr double area_unit = 0x1p-60;
constexpr Count samples_per_rank = 64;

struct Threshold {
  std::uint64_t key = 0;  // An entry without its truth.
  Count yes = 0;
  Count no = 0;

  [[nodiscard]] Count column() const { return static_cast<Count>(key >> 32U); }
  bool operator<(const Threshold& other) const { return key < other.key; }
};

void append_merging(std::vector<Threshold>& sorted, const Threshold& next) {
  if (sorted.empty() || sorted.back().key != next.key) sorted.push_back({next.key});
  sorted.back().yes += next.yes;
  sorted.back().no += next.no;
}

// Where each rank's stretch starts in `mine`, and then its end.
std::vector<Count> stretch_offsets(Communicator& ranks, const std::vector<Threshold>& mine) {
  std::array<std::uint64_t, samples_per_rank> own{};
  for (Count at = 0; at < samples_per_rank; ++at)
    own[at] = mine.empty() ? UINT64_MAX : mine[at * std::ssize(mine) / samples_per_rank].key;
  std::vector<std::uint64_t> samples;
  for (const auto& theirs : ranks.all_gather(own)) {
    if (theirs[0] != UINT64_MAX) samples.insert(samples.end(), theirs.begin(), theirs.end());
  }
  std::ranges::sort(samples);
  std::vector<Count> offsets(ranks.size() + 1);
  for (Count rank = 1; rank < ranks.size() && !samples.empty(); ++rank) {
    const std::uint64_t first = samples[rank * std::ssize(samples) / ranks.size()];
    offsets[rank] = std::ranges::lower_bound(mine, first, {}, &Threshold::key) - mine.begin();
  }
  offsets.back() = std::ssize(mine);
  return offsets;
}

std::vector<Threshold> my_stretch(Communicator& ranks, std::vector<RankedEntry> entries) {
  __gnu_parallel::sort(entries.begin(), entries.end(), __gnu_parallel::multiway_mergesort_tag());
  std::vector<Threshold> mine;
  for (const RankedEntry entry : entries) {
    const auto yes = static_cast<Count>(entry & 1U);
    append_merging(mine, {entry >> 1U, yes, 1 - yes});
  }
  if (ranks.size() == 1) return mine;
  const std::vector<Count> offsets = stretch_offsets(ranks, mine);
  std::vector<Threshold> received = ranks.all_to_all(std::move(mine), offsets);
  __gnu_parallel::sort(received.begin(), received.end(), __gnu_parallel::multiway_mergesort_tag());
  std::vector<Threshold> stretch;
  for (const Threshold& threshold : received) append_merging(stretch, threshold);
  return stretch;
}

// The counts of the stretch's first column that lie on earlier ranks.
Threshold counted_earlier(Communicator& ranks, const std::vector<Threshold>& stretch) {
  Threshold last_column;
  for (auto at = stretch.rbegin(); at != stretch.rend() && at->column() == stretch.back().column();
       ++at)
    last_column = {at->key, last_column.yes + at->yes, last_column.no + at->no};
  const std::vector<Threshold> all = ranks.all_gather(last_column);
  Threshold earlier{stretch.empty() ? 0 : stretch.front().key};
  for (Count rank = 0; rank < ranks.rank(); ++rank) {
    if (all[rank].column() == earlier.column())
      earlier = {earlier.key, earlier.yes + all[rank].yes, earlier.no + all[rank].no};
  }
  return earlier;
}

double from_units(Count sum) { return std::min(static_cast<double>(sum) * area_unit, 1.0); }

std::vector<std::optional<Areas>> areas_in(Communicator& ranks,
                                           const std::vector<Threshold>& stretch, Count columns) {
  std::vector<Count> totals(2 * columns);  // Each column's yeses, then its noes.
  for (const Threshold& threshold : stretch) {
    totals[2 * threshold.column()] += threshold.yes;
    totals[2 * threshold.column() + 1] += threshold.no;
  }
  ranks.sum(totals);

  std::vector<Count> sums(2 * columns);  // Each column's ROC area, then its PR area.
  Threshold above = counted_earlier(ranks, stretch);
  for (const Threshold& threshold : stretch) {
    const Count column = threshold.column();
    if (above.column() != column) above = {threshold.key};
    const Count yeses = totals[2 * column];
    const double roc = ratio(threshold.no, totals[2 * column + 1]) *
                       ratio(2 * above.yes + threshold.yes, 2 * yeses);
    above = {threshold.key, above.yes + threshold.yes, above.no + threshold.no};
    const double pr = ratio(threshold.yes, yeses) * ratio(above.yes, above.yes + above.no);
    sums[2 * column] += std::llround(roc / area_unit);
    sums[2 * column + 1] += std::llround(pr / area_unit);
  }
  ranks.sum(sums);

  std::vector<std::optional<Areas>> areas(columns);
  for (Count column = 0; column < columns; ++column) {
    if (totals[2 * column] > 0 && totals[2 * column + 1] > 0)
      areas[column] = {from_units(sums[2 * column]), from_units(sums[2 * column + 1])};
  }
  return areas;
}

}  // namespace

std::vector<std::optional<Areas>> areas_of(Communicator& ranks, std::vector<RankedEntry> entries,
                                           Count columns) {
  return areas_in(ranks, my_stretch(ranks, std::move(entries)), columns);
}

void rank_links(Communicator& ranks, std::vector<RankedEntry> entries, SplitScores& scores) {
  const std::vector<Threshold> stretch = my_stretch(ranks, std::move(entries));
  scores.classes = {{.areas = areas_in(ranks, stretch, 1)[0]}};
  scores.ranked = true;
  std::vector<Count> sums(1 + scores.links.hits.size());  // The reciprocal ranks, then the hits.
  Count above = counted_earlier(ranks, stretch).no;
  for (const Threshold& threshold : stretch) {
    // A link ranks below half of the negatives that tie with it, and hits only above the K-th.
    const double reciprocal = ratio(2, 2 + 2 * above + threshold.no);
    sums[0] += std::llround(ratio(threshold.yes, scores.nodes) * reciprocal / area_unit);
    above += threshold.no;
    auto sum = sums.begin();
    // With fewer than K negatives, every link is a hit.
    for (const auto& [cutoff, share] : scores.links.hits)
      *++sum += above < cutoff ? threshold.yes : 0;
  }
  ranks.sum(sums);
  scores.links.reciprocal_rank = from_units(sums[0]);
  auto sum = sums.begin();
  for (auto& [cutoff, share] : scores.links.hits) share = ratio(*++sum, scores.nodes);
}

}  // namespace halognn
