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

}  // namespace
}  // namespace halognn
