#include "base/activation.h"
#include "base/csv.h"
#include "base/curves.h"
#include "base/folder_lock.h"
#include "base/machine.h"
#include "base/memory_budget.h"
#include "base/shared_tasks.h"
#include "base/spool.h"
#include "tests/support/expect.h"

namespace halognn {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Kind = PendingOutput::Kind;

TEST(Narrow, RefusesWhatDoesNotFit) {
  EXPECT_EQ(narrow<LocalId>(Count{2147483647}), 2147483647);
  EXPECT_THROW(narrow<LocalId>(Count{2147483648}), std::overflow_error);
  EXPECT_THROW(narrow<PartId>(-1), std::overflow_error);
}

TEST(Spool, GivesBackAnyStretchFromMemoryOrDisk) {
  const TestFolder folder;
  std::vector<Count> values(50'000);
  std::iota(values.begin(), values.end(), 7);
  for (const Count bytes : {Count{1}, Count{1} << 40}) {
    const MemoryBudget budget(bytes, folder / "");
    EXPECT_EQ(MemoryBudget::spill_file() != nullptr, bytes == 1);
    Spool<Count> spool;
    spool.append(std::span(values).first(20'000));
    for (const Count value : std::span(values).subspan(20'000)) spool.push_back(value);
    EXPECT_EQ(spool.read_all(), values);
    EXPECT_EQ(spool.read(16'000, 17'000),
              std::vector(values.begin() + 16'000, values.begin() + 33'000));
    spool.update([](Count& value) { value = -value; });
    EXPECT_EQ(spool.read(49'999, 1)[0], -values.back());
    EXPECT_THROW((void)spool.read(49'999, 2), std::out_of_range);
    spool.release_before(40'000);
    EXPECT_EQ(spool.read(40'000, 1)[0], -values[40'000]);
    EXPECT_THROW((void)spool.read(0, 1), std::out_of_range);
  }
}

TEST(Machine, TakesTheLowestMemoryLimitAboveItsGroup) {
  const TestFolder root;
  fs::create_directories(root / "job/step");
  std::ofstream(root / "job/step/memory.max") << "max\n";
  std::ofstream(root / "job/memory.max") << "5000\n";
  std::ofstream(root / "memory.max") << "7000\n";
  EXPECT_EQ(group_memory_limit(root.path(), "/job/step"), 5000);
  EXPECT_EQ(group_memory_limit(root.path(), "/"), 7000);
}

TEST(Dropout, KeepsItsShareIndependentlyAcrossRowsColumnsAndKeys) {
  constexpr Count size = 400;
  const Dropout dropout{0.3F, derive_key(1, 1)};
  const Dropout next_epoch{0.3F, derive_key(1, 2)};
  std::array<Count, 4> kept{};
  for (Count row = 0; row < size; ++row) {
    for (Count column = 0; column < size; ++column) {
      if (!dropout.keeps(dropout.row_key(row), column)) continue;
      ++kept[0];
      if (dropout.keeps(dropout.row_key(row), column + 1)) ++kept[1];
      if (dropout.keeps(dropout.row_key(row + 1), column)) ++kept[2];
      if (next_epoch.keeps(next_epoch.row_key(row), column)) ++kept[3];
    }
  }
  EXPECT_NEAR(ratio(kept[0], size * size), 0.7, 0.005);
  for (int pair = 1; pair < 4; ++pair) EXPECT_NEAR(ratio(kept[pair], kept[0]), 0.7, 0.005);
}

TEST(Csv, TextStaysText) {
  EXPECT_EQ(csv_cell("plain"), "plain");
  EXPECT_EQ(csv_cell("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("-1+1"), "'-1+1");
  EXPECT_EQ(csv_cell("-12"), "-12");
  EXPECT_EQ(csv_cell(""), "");
}

TEST(PendingOutput, LeavesNothingWithoutACommit) {
  const TestFolder folder;
  OutputFile(PendingOutput(folder / "out", Kind::file, false).path()).write("half");
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(PendingOutput, ReplacesOnlyWhenAskedAndOnlyOnCommit) {
  const TestFolder folder;
  const fs::path target = folder.write("out", "old");
  EXPECT_THAT(refusal([&] { PendingOutput(target, Kind::file, false); }), HasSubstr("--force"));
  PendingOutput output(target, Kind::file, true);
  OutputFile(output.path()).write("new");
  EXPECT_EQ(content_of(target), "old");
  output.commit();
  EXPECT_EQ(content_of(target), "new");
}

TEST(PendingOutput, NeverPutsAFileInThePlaceOfAFolder) {
  const TestFolder folder;
  EXPECT_THAT(refusal([&] { PendingOutput(folder.path(), Kind::file, true); }),
              HasSubstr("not a regular file"));
}

TEST(PendingOutput, SparesAFileThatAppearedMeanwhile) {
  const TestFolder folder;
  PendingOutput output(folder / "out", Kind::file, false);
  OutputFile(output.path()).write("ours");
  const fs::path theirs = folder.write("out", "theirs");
  EXPECT_THROW(output.commit(), InputError);
  EXPECT_EQ(content_of(theirs), "theirs");
}

TEST(FolderLock, AdmitsOneHolderAtATime) {
  const TestFolder folder;
  std::optional<FolderLock> first(folder.path());
  EXPECT_THAT(refusal([&] { FolderLock{folder.path()}; }), HasSubstr("another job"));
  first.reset();
  EXPECT_NO_THROW(FolderLock{folder.path()});
}

TEST(OutputFile, ReportsAFullDisk) {
  EXPECT_THROW(OutputFile("/dev/full").write("x"), std::system_error);
}

TEST(SharedTasks, EachRunsOnceInEachRound) {
  for (const int threads : {1, 2, 7}) {
    omp_set_num_threads(threads);
    for (const Count tasks : {0, 1, 5, 1000}) {
      std::vector<std::atomic<int>> runs(3 * tasks);
      share_tasks(3, tasks, [&](Count round, Count task) { ++runs[round * tasks + task]; });
      EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), 3 * tasks);
    }
  }
}

TEST(Curves, FollowTheStandardLibrary) {
  for (int step = -12000; step <= 12000; ++step) {
    const float x = static_cast<float>(step) / 137;
    const double exact = x;
    if (x <= 0 && x >= -87) {
      EXPECT_NEAR(decay(x) / std::exp(exact), 1, 2e-7) << x;
    }
    const double below = std::erfc(-exact / std::sqrt(2)) / 2;
    EXPECT_NEAR(gelu_at(x).value, exact * below, 5e-7) << x;
    EXPECT_NEAR(gelu_at(x).slope,
                below + exact * std::exp(-exact * exact / 2) / std::sqrt(2 * std::numbers::pi),
                5e-7)
        << x;
    EXPECT_NEAR(elu_at(x).value, x > 0 ? exact : std::expm1(exact), 2e-7) << x;
  }
  EXPECT_EQ(decay(-INFINITY), 0);
  EXPECT_TRUE(std::isnan(elu_at(NAN).value) && std::isnan(gelu_at(NAN).value));
}

}  // namespace
}  // namespace halognn
