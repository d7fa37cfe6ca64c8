#include "comm/mpi/stall_judge.h"

#include <gmock/gmock.h>

#include <map>

namespace halognn {
namespace {

Beat beat_waiting_for(std::string_view what) {
  Beat beat;
  std::ranges::copy(what, beat.wait.begin());
  return beat;
}

// The same beats come each second, with a timeout of 10. Gives the second and the verdict, if any.
std::pair<int, std::string> verdict_on(const std::map<Count, Beat>& beats) {
  StallJudge judge({"rank 0 on a", "rank 1 on b", "rank 2 on c"}, 10);
  for (int second = 1; second <= 1000; ++second) {
    for (const auto& [rank, beat] : beats) judge.hear(rank, beat);
    if (const auto cause = judge.after(1)) return {second, *cause};
  }
  return {};
}

TEST(StallJudge, NamesTheSilentAndWhatTheOthersAwait) {
  const auto [second, cause] =
      verdict_on({{0, beat_waiting_for("rows")}, {1, {.has_worked = true}}});
  EXPECT_EQ(second, 11);
  EXPECT_THAT(cause, testing::ContainsRegex("from rank 2 on c, as.*; rank 0 waited for rows$"));
}

TEST(StallJudge, WaitsForEverForARankThatWorks) {
  const Beat waiting = beat_waiting_for("rows");
  EXPECT_EQ(verdict_on({{0, waiting}, {1, {.has_worked = true}}, {2, waiting}}).second, "");
}

TEST(StallJudge, GivesRanksThatAnswerTenTimeouts) {
  const Beat waiting = beat_waiting_for("rows");
  const auto [second, cause] = verdict_on({{0, waiting}, {1, {}}, {2, waiting}});
  EXPECT_EQ(second, 101);
  EXPECT_THAT(cause, testing::ContainsRegex("on rank 1 on b, as.*; ranks 0, 2 waited for rows$"));
  EXPECT_THAT(verdict_on({{0, waiting}, {1, waiting}, {2, waiting}}).second,
              testing::HasSubstr("no message has arrived"));
}

}  // namespace
}  // namespace halognn
