#include "tasks/metrics.h"

#include <gtest/gtest.h>

namespace halognn {
namespace {

TEST(Metrics, PreferValuesInTheirOwnDirection) {
  Metric metric = find_metric("f1-macro");
  EXPECT_TRUE(metric.prefers(0.7, 0.6));
  EXPECT_FALSE(metric.prefers(0.6, 0.6));
  metric = find_metric("rmse");
  EXPECT_TRUE(metric.prefers(0.6, 0.7));
  EXPECT_TRUE(metric.prefers(0.6, std::nullopt));
  EXPECT_FALSE(metric.prefers(std::nullopt, 0.6));
}

TEST(Metrics, FollowAHandCalculation) {
  // Of three nodes of class 0, one was taken for the one node's class 1. No node has class 2.
  const SplitScores scores{4, 3, {{3, 2, 2}, {1, 2, 1}, {}}};
  EXPECT_EQ(find_metric("accuracy").of(scores), 0.75);
  EXPECT_EQ(find_metric("f1-micro").of(scores), 0.75);
  EXPECT_DOUBLE_EQ(find_metric("f1-macro").of(scores).value(), (0.8 + 2.0 / 3) / 2);
  EXPECT_FALSE(find_metric("roc-auc").of(scores));
  for (const TaskKind task : {TaskKind::classes, TaskKind::regression, TaskKind::links}) {
    for (const Metric& metric : reported_metrics(task, find_metric("ndcg@3")))
      EXPECT_FALSE(metric.of({})) << metric.name;
  }
}

}  // namespace
}  // namespace halognn
