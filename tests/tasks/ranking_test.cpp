#include "tasks/ranking.h"

#include "tests/support/expect.h"
#include "tests/support/mpi_test.h"

namespace halognn {
namespace {

struct Scored {
  float score;
  bool truth;
};

// By their definitions: over all pairs, and over each positive's own threshold.
std::optional<Areas> areas_by_pairs(const std::vector<Scored>& all) {
  const Count yeses = std::ranges::count(all, true, &Scored::truth);
  if (yeses == 0 || yeses == std::ssize(all)) return std::nullopt;
  Areas areas;
  for (const Scored& yes : all) {
    if (!yes.truth) continue;
    Count chosen = 0;
    Count right = 0;
    for (const Scored& other : all) {
      chosen += other.score >= yes.score ? 1 : 0;
      right += other.score >= yes.score && other.truth ? 1 : 0;
      if (other.truth || other.score > yes.score) continue;
      areas.roc +=
          (other.score == yes.score ? 0.5 : 1) * ratio(1, yeses * (std::ssize(all) - yeses));
    }
    areas.pr += ratio(right, chosen * yeses);
  }
  return areas;
}

TEST(Ranking, MatchesTheDefinitionsWhereverTheScoresLie) {
  for (Count seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const Count holders = 1 + random.below(world().size());
    std::vector<std::vector<Scored>> columns(1 + random.below(4));
    std::vector<RankedEntry> mine;
    for (Count column = 0; column < std::ssize(columns); ++column) {
      const Count levels = Count{1} << random.below(10);
      for (Count left = random.below(seed % 4 == 0 ? 4 : 200); left > 0; --left) {
        const float sign = random.below(2) == 0 ? 1 : -1;
        const Scored scored{sign * static_cast<float>(random.below(levels)), random.below(3) == 0};
        columns[column].push_back(scored);
        if (random.below(holders) == world().rank())
          mine.push_back(ranked_entry(column, scored.score, scored.truth));
      }
    }
    const auto found = areas_of(world(), mine, std::ssize(columns));
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const Areas none{-1, -1};
      const Areas expected = areas_by_pairs(columns[column]).value_or(none);
      EXPECT_NEAR(found[column].value_or(none).roc, expected.roc, 1e-12) << seed;
      EXPECT_NEAR(found[column].value_or(none).pr, expected.pr, 1e-12) << seed;
    }
  }
}

}  // namespace

}  // namespace halognn
