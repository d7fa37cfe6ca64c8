#include "train/costs.h"

#include <gtest/gtest.h>

namespace halognn {
namespace {

TEST(Bottleneck, TellsTheNetworkFromImbalance) {
  EXPECT_EQ(bottleneck_of({{.aggregation_seconds = 2, .dense_seconds = 1}}), "aggregation");
  EXPECT_EQ(bottleneck_of({{.dense_seconds = 3, .wait_seconds = 1}, {.dense_seconds = 3}}),
            "dense");
  EXPECT_EQ(bottleneck_of(
                {{.dense_seconds = 1, .wait_seconds = 3}, {.dense_seconds = 2, .wait_seconds = 2}}),
            "network");
  EXPECT_EQ(bottleneck_of({{.dense_seconds = 4}, {.wait_seconds = 4}, {.wait_seconds = 4}}),
            "imbalance");
}

TEST(Costs, WaitingBesideABusyDeviceDoesNotCount) {
  EXPECT_EQ(
      (Costs{.seconds = 5, .aggregation_seconds = 4, .wait_seconds = 3}.since({}).wait_seconds), 1);
}

TEST(SlowestRank, TellsALargeShardFromASlowRank) {
  const auto cause = [](double first_seconds, Workload first, Workload second) {
    const SlowestRank slowest =
        slowest_of({{.aggregation_seconds = first_seconds / 2, .dense_seconds = first_seconds / 2},
                    {.aggregation_seconds = 0.5, .dense_seconds = 0.5}},
                   {first, second}, {first_seconds, 1})
            .value();
    EXPECT_EQ(slowest.rank, 0);
    return slowest.cause();
  };
  EXPECT_EQ(cause(6, {95, 950}, {5, 50}), SlowestRank::Cause::shard);
  EXPECT_EQ(cause(2, {50, 900}, {50, 100}), SlowestRank::Cause::shard);
  EXPECT_EQ(cause(9, {95, 950}, {}), SlowestRank::Cause::shard);
  EXPECT_EQ(cause(3, {52, 510}, {48, 490}), SlowestRank::Cause::speed);
  EXPECT_EQ(cause(2, {5, 50}, {95, 950}), SlowestRank::Cause::speed);
  EXPECT_EQ(cause(1.1, {50, 500}, {50, 500}), SlowestRank::Cause::none);
  EXPECT_FALSE(slowest_of({{}}, {{}}, {1}));
}

TEST(RelativeSpeeds, FollowVerticesASecond) {
  EXPECT_EQ(relative_speeds({100, 100, 50, 0}, {0.125, 1, 0.4, 0.01}),
            (std::vector<double>{8, 1, 1.3, 1}));
  EXPECT_EQ(relative_speeds({0, 5}, {0, 0}), (std::vector<double>{1, 1}));
}

}  // namespace
}  // namespace halognn
