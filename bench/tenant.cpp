#include "bench/tenant.h"

#include <cmath>

#include "base/stopwatch.h"
#include "bench/measurement.h"
#include "model/inputs/compatibility.h"
#include "model/weight_distribution.h"
#include "partition/whole_shard.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

// Rounding leaves about a tenth of these.
constexpr double float32_tolerance = 1e-4;
constexpr double short_float_tolerance = 5e-2;

// It takes the nearest measured value, and makes up none between two. With fewer than 100
// runs, the 99th is therefore the slowest.
double percentile(const std::vector<double>& sorted, Count percent) {
  return sorted[divide_up(std::ssize(sorted) * percent, 100) - 1];
}

double largest_difference(const std::vector<float>& found, const std::vector<float>& expected) {
  if (found.size() != expected.size()) return HUGE_VAL;
  double largest = 0;
  for (std::size_t at = 0; at < found.size(); ++at) {
    const double difference = std::abs(found[at] - expected[at]);
    largest = std::isnan(difference) ? HUGE_VAL : std::max(largest, difference);
  }
  return largest;
}

}  // namespace

Tenant::Tenant(std::unique_ptr<Device> device, Communicator& alone, const InferenceOptions& options)
    : device_(std::move(device)) {
  const bool rounds_short = device_.precision() == Precision::mixed ||
                            device_.description().find(fast_math_note) != std::string::npos;
  facts_.tolerance =
      options.tolerance.value_or(rounds_short ? short_float_tolerance : float32_tolerance);
  facts_.available_device_bytes = device_.available_bytes();
  const Stopwatch clock;
  Model model = read_model_of(options.run);
  Shard shard = whole_shard(DatasetFile(options.dataset));
  const Notify quiet = [](const std::string& /*note*/) {};
  meet_data(alone, model, shard, quiet);
  offer_labels(alone, model, shard, options.dataset, quiet);
  graph_.emplace(device_, alone, std::move(shard), use_by(model.architecture));
  placed_.emplace(*graph_, model.architecture, ModelUse{.target_scaling = model.target_scaling});
  placed_->runner().set_weights(
      scatter_weights(alone, model.architecture, graph_->dataset_rows(), std::move(model.weights)));
  device_.wait();
  facts_.load_seconds = clock.seconds();
  placed_->infer();  // The first run also pays for first touches and the libraries' set-up.
  facts_.peak_device_bytes = device_.peak_bytes();
}

Expected Tenant::outputs() {
  const Inferred result = placed_->infer({.gives_logits = true});
  return {result.logits, result.scores()};
}

TenantTimes Tenant::infer_for(double seconds, const Expected& expected) {
  std::vector<double> latencies;
  double difference = 0;
  for (const Stopwatch round; latencies.empty() || round.seconds() < seconds;) {
    const Stopwatch clock;
    const Inferred result = placed_->infer();
    latencies.push_back(clock.seconds());
    difference = std::max(difference, largest_difference(result.scores(), expected.scores));
  }
  difference = std::max(difference, largest_difference(outputs().logits, expected.logits));
  double scale = 1;
  for (const float logit : expected.logits) scale = std::max<double>(scale, std::abs(logit));
  std::ranges::sort(latencies);
  const Count runs = std::ssize(latencies);
  return {.runs = runs,
          .median_seconds = median_of(latencies),
          .p95_seconds = percentile(latencies, 95),
          .p99_seconds = percentile(latencies, 99),
          .vertices_a_second = static_cast<double>(runs * graph_->nodes().size()) /
                               std::reduce(latencies.begin(), latencies.end()),
          .error = difference / scale};
}

void Tenant::time_transfers(TenantTimes& times) {
  constexpr Count size = 1 << 22;
  std::vector<float> values(size, 1);
  const Floats buffer = device_.floats(values);
  device_.wait();
  const auto rate_of = [&](const std::function<void()>& transfer) {
    return size * sizeof(float) / median_seconds(3, [&] {
             transfer();
             device_.wait();
           });
  };
  times.upload_bytes_a_second = rate_of([&] { device_.upload(buffer, values); });
  times.download_bytes_a_second = rate_of([&] {
    device_.download(FloatRange{buffer, 0, size}, values);
  });
}

}  // namespace halognn
