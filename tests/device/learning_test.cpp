#include "tests/device/fixture.h"

namespace halognn {
namespace {

using Learning = DeviceTest;

double softmax_of(const HostMatrix& logits, Count row, Count column) {
  return 1 / sum_over(logits.columns,
                      [&](Count at) { return std::exp(logits(row, at) - logits(row, column)); });
}

TEST_F(Learning, CrossEntropyLeavesItsGradient) {
  for (const auto& size :
       std::vector<std::pair<Count, Count>>{{0, 3}, {5, 1}, {40, 70}, {5000, 3}}) {
    const Count rows = size.first;
    const Count classes = size.second;
    // Large enough to overflow a softmax that does not shift them.
    const HostMatrix logits =
        tabulate(rows, classes, [&](Count, Count) { return 200 + random.normal(); });
    std::vector<std::int64_t> labels(rows);
    for (std::int64_t& label : labels) label = random.below(classes + 1) - 1;
    const Matrix placed = place(logits);
    const FloatRange loss = place_range({NAN});
    const HostMatrix weights =
        tabulate(1, classes, [&](Count, Count) { return 1 + random.uniform(); });
    device->submit(op::CrossEntropy{placed, device->integers(labels),
                                    device->floats(weights.values), 0.25F, loss});
    const double expected_loss = sum_over(rows, [&](Count row) {
      return labels[row] < 0
                 ? 0
                 : -0.25 * weights(0, labels[row]) * std::log(softmax_of(logits, row, labels[row]));
    });
    const HostMatrix gradient = tabulate(rows, classes, [&](Count row, Count column) {
      return labels[row] < 0
                 ? 0
                 : 0.25 * weights(0, labels[row]) *
                       (softmax_of(logits, row, column) - (column == labels[row] ? 1 : 0));
    });
    EXPECT_NEAR(fetch(loss)[0], expected_loss, 1e-5 * expected_loss);
    EXPECT_LT(error_of(placed, gradient), 1e-5);
  }
}

TEST_F(Learning, BinaryCrossEntropySkipsUnknownAnswers) {
  for (const auto& size : std::vector<std::pair<Count, Count>>{{0, 3}, {40, 70}, {5000, 3}}) {
    const Count rows = size.first;
    const Count tasks = size.second;
    // Some are large enough to overflow a plain sigmoid in float32.
    const HostMatrix logits = tabulate(
        rows, tasks, [&](Count row, Count) { return (row % 7 == 0 ? 100 : 2) * random.normal(); });
    const HostMatrix answers =
        tabulate(rows, tasks, [&](Count, Count) { return random.below(3) - 1; });
    const HostMatrix weights =
        tabulate(1, tasks, [&](Count, Count) { return 1 + random.uniform(); });
    const auto entry_loss = [&](Count row, Count task, double logit) {
      if (answers(row, task) < 0) return 0.0;
      return answers(row, task) == 1 ? 0.25 * weights(0, task) * std::log(1 + std::exp(-logit))
                                     : 0.25 * std::log(1 + std::exp(logit));
    };
    const Matrix placed = place(logits);
    const FloatRange loss = place_range({NAN});
    device->submit(op::BinaryCrossEntropy{placed, place(answers), device->floats(weights.values),
                                          0.25F, loss});
    const double expected_loss = sum_over(rows * tasks, [&](Count at) {
      return entry_loss(at / tasks, at % tasks, logits.values[at]);
    });
    const HostMatrix slopes = tabulate(rows, tasks, [&](Count row, Count task) {
      return (entry_loss(row, task, logits(row, task) + 1e-4) -
              entry_loss(row, task, logits(row, task) - 1e-4)) /
             2e-4;
    });
    EXPECT_NEAR(fetch(loss)[0], expected_loss, 1e-5 * expected_loss);
    EXPECT_LT(error_of(placed, slopes), 1e-5);
  }
}

TEST_F(Learning, ClassifyTakesTheFirstOfEqualsAndShowsNanInAnyPieces) {
  const HostMatrix logits{3, 3, {1, 5, 5, -7, -9, -6, 0, NAN, 1}};
  for (const Count width : {3, 1}) {
    const Integers classes = device->integers({9, 9, 9});
    const Floats probabilities = device->floats({9, 9, 9});
    const Floats largest = device->floats({9, 9, 9});
    for (Count first = 0; first < 3; first += width) {
      const HostMatrix piece =
          tabulate(3, width, [&](Count row, Count column) { return logits(row, first + column); });
      device->submit(op::Classify{place(piece), first, classes, probabilities, largest});
    }
    std::vector<std::int64_t> chosen(3);
    device->download(classes, chosen);
    EXPECT_THAT(chosen, testing::ElementsAre(1, 2, testing::Lt(3)));
    const auto near = [&](Count row, Count column) {
      return testing::FloatNear(static_cast<float>(softmax_of(logits, row, column)), 1e-6F);
    };
    EXPECT_THAT(fetch({probabilities, 0, 3}),
                testing::ElementsAre(near(0, 1), near(1, 2), testing::IsNan()));
  }
}

// Ranks on different devices each step their own copy of the weights.
TEST_F(Learning, AdamGivesTheHostsBits) {
  constexpr Count size = 1000;
  std::vector<float> weights = random_floats(size, random);
  std::vector<float> first(size);
  std::vector<float> second(size);
  const std::array buffers{device->floats(first), device->floats(second), device->floats(weights)};
  for (Count step = 1; step <= 5; ++step) {
    std::vector<float> gradients = random_floats(size + 1, random);
    // Down to where squares are subnormal.
    for (Count at = 0; at < size; ++at)
      gradients[at] = std::ldexp(gradients[at], -narrow<int>(at % 80));
    const auto coefficients = AdamCoefficients::for_step(step, 0.01, step > 3 ? 0.1 : 0);
    device->submit(
        op::AdamStep{coefficients, device->floats(gradients), buffers[0], buffers[1], buffers[2]});
    adam_step(coefficients, gradients, first, second, weights);
    EXPECT_EQ(fetch({buffers[1], 0, size}), second);
    EXPECT_EQ(fetch({buffers[2], 0, size}), weights);
  }
}

}  // namespace
}  // namespace halognn
