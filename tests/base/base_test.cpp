#include "base/activation.h"
#include "base/control_groups.h"
#include "base/csv.h"
#include "base/files/folder_lock.h"
#include "base/float16.h"
#include "base/memory/budget.h"
#include "base/memory/spool.h"
#include "base/nonlinearity.h"
#include "base/shared_tasks.h"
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

std::vector<double> amounts_of(const std::vector<SharedLimit>& limits) {
  std::vector<double> amounts(limits.size());
  std::ranges::transform(limits, amounts.begin(), &SharedLimit::amount);
  return amounts;
}

TEST(GroupLimits, ComeFromEveryGroupAboveInVersion2) {
  const TestFolder root;
  fs::create_directories(root / "groups/job/step");
  std::ofstream(root / "cgroup") << "0::/job/step\n";
  std::ofstream(root / "mountinfo")
      << "1 2 0:3 / " << (root / "groups").string() << " rw shared:4 - cgroup2 none rw\n";
  std::ofstream(root / "groups/job/step/memory.max") << "max\n";
  std::ofstream(root / "groups/job/step/cpu.max") << "max 100000\n";
  std::ofstream(root / "groups/job/memory.max") << "5000\n";
  std::ofstream(root / "groups/job/cpu.max") << "250000 100000\n";
  std::ofstream(root / "groups/memory.max") << "7000\n";
  const GroupLimits limits(root.path());
  EXPECT_EQ(amounts_of(limits.bytes), (std::vector<double>{7000, 5000}));
  EXPECT_NE(limits.bytes[0].owner, limits.bytes[1].owner);
  EXPECT_EQ(amounts_of(limits.cores), std::vector{2.5});
}

TEST(GroupLimits, FollowVersion1IntoAContainersMount) {
  const TestFolder root;
  fs::create_directories(root / "memory/step");
  fs::create_directories(root / "cpu/job");
  std::ofstream(root / "cgroup") << "5:cpuset:/other\n4:memory:/box/step\n2:cpu,cpuacct:/job\n";
  std::ofstream(root / "mountinfo")
      << "1 2 0:3 /box " << (root / "memory").string() << " rw - cgroup cgroup rw,memory\n"
      << "3 2 0:4 / " << (root / "cpu").string() << " rw - cgroup cgroup rw,cpu,cpuacct\n";
  std::ofstream(root / "memory/memory.limit_in_bytes") << "9000\n";
  std::ofstream(root / "memory/step/memory.limit_in_bytes") << "4000\n";
  std::ofstream(root / "cpu/cpu.cfs_quota_us") << "-1\n";
  std::ofstream(root / "cpu/cpu.cfs_period_us") << "100000\n";
  std::ofstream(root / "cpu/job/cpu.cfs_quota_us") << "300000\n";
  std::ofstream(root / "cpu/job/cpu.cfs_period_us") << "100000\n";
  const GroupLimits limits(root.path());
  EXPECT_EQ(amounts_of(limits.bytes), (std::vector<double>{9000, 4000}));
  EXPECT_EQ(amounts_of(limits.cores), std::vector{3.0});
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
  OutputFile(PendingOutput(folder / "out", Kind::file, false, {}).path()).write("half");
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(PendingOutput, ReplacesOnlyWhenAskedAndOnlyOnCommit) {
  const TestFolder folder;
  const fs::path target = folder.write("out", "old");
  EXPECT_THAT(refusal([&] { PendingOutput(target, Kind::file, false, {}); }), HasSubstr("--force"));
  PendingOutput output(target, Kind::file, true, {});
  OutputFile(output.path()).write("new");
  EXPECT_EQ(content_of(target), "old");
  output.commit();
  EXPECT_EQ(content_of(target), "new");
}

TEST(PendingOutput, NeverPutsAFileInThePlaceOfAFolder) {
  const TestFolder folder;
  EXPECT_THAT(refusal([&] { PendingOutput(folder.path(), Kind::file, true, {}); }),
              HasSubstr("not a regular file"));
}

TEST(PendingOutput, SparesAFileThatAppearedMeanwhile) {
  const TestFolder folder;
  PendingOutput output(folder / "out", Kind::file, false, {});
  OutputFile(output.path()).write("ours");
  const fs::path theirs = folder.write("out", "theirs");
  EXPECT_THROW(output.commit(), InputError);
  EXPECT_EQ(content_of(theirs), "theirs");
}

TEST(PendingOutput, NeverReplacesAnInputUnderAnyName) {
  const TestFolder folder;
  const fs::path input = folder.write("input", "mine");
  fs::create_directory(folder / "links");
  fs::create_symlink(input, folder / "links/soft");
  fs::create_hard_link(input, folder / "hard");
  for (const fs::path& read : {input, folder / "links/soft", folder / "hard", folder / "links"})
    EXPECT_THAT(refusal([&] { PendingOutput(input, Kind::file, true, {read}); }),
                HasSubstr("input"));
  EXPECT_THROW(PendingOutput(folder / "links", Kind::folder, true, {input}), InputError);
  EXPECT_NO_THROW(PendingOutput(folder / "links/new", Kind::file, true, {folder / "links"}));
}

TEST(Float16, HasTheValueOfEveryPattern) {
  for (int bits = 0; bits < 1 << 16; ++bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double size = exponent == 0   ? std::ldexp(fraction, -24)
                        : exponent < 31 ? std::ldexp(1024 + fraction, exponent - 25)
                        : fraction == 0 ? HUGE_VAL
                                        : NAN;
    ASSERT_THAT(static_cast<float>(Float16{narrow<std::uint16_t>(bits)}),
                testing::NanSensitiveFloatEq(static_cast<float>(bits >> 15 == 0 ? size : -size)));
  }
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

TEST(Nonlinearities, FollowTheStandardLibrary) {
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
    const double sigmoid = 1 / (1 + std::exp(-exact));
    EXPECT_NEAR(sigmoid_at(x).value, sigmoid, 2e-7) << x;
    EXPECT_NEAR(sigmoid_at(x).slope, sigmoid * (1 - sigmoid), 2e-7) << x;
    EXPECT_NEAR(tanh_at(x).value, std::tanh(exact), 2e-6 * std::abs(std::tanh(exact))) << x;
    EXPECT_NEAR(tanh_at(x).slope, std::pow(std::cosh(exact), -2), 5e-7) << x;
  }
  EXPECT_EQ(decay(-INFINITY), 0);
  EXPECT_TRUE(std::isnan(elu_at(NAN).value) && std::isnan(gelu_at(NAN).value));
  EXPECT_TRUE(std::isnan(sigmoid_at(NAN).value) && std::isnan(tanh_at(NAN).value));
}

}  // namespace
}  // namespace halognn
