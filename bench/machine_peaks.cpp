#include "bench/machine_peaks.h"

#include <omp.h>

#include <array>
#include <cmath>

#include "base/memory/mapping.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/machine_peaks.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

// Enough independent sums to fill every pipeline.
constexpr Count chains = 12;

float total_of(const std::array<Vector, chains>& sums) {
  Vector total = hn::Zero(Floats());
  for (const Vector& sum : sums) total = hn::Add(total, sum);
  return hn::GetLane(hn::SumOfLanes(Floats(), total));
}

float multiply_add(Count operations, float factor) {
  std::array<Vector, chains> sums{};
  for (Count at = 0; at < chains; ++at) sums[at] = hn::Iota(Floats(), static_cast<float>(at));
  const Vector constant = hn::Set(Floats(), factor);
  for (Count done = 0; done < operations; done += chains * lanes) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = hn::MulAdd(sum, constant, constant);
  }
  return total_of(sums);
}

float read_all(const float* values, Count size) {
  std::array<Vector, chains> sums{};
  sums.fill(hn::Zero(Floats()));
  for (Count at = 0; at + chains * lanes <= size; at += chains * lanes) {
#pragma GCC unroll 12
    for (Count chain = 0; chain < chains; ++chain)
      sums[chain] = hn::Add(sums[chain], load(values + at + chain * lanes));
  }
  return total_of(sums);
}

float copy_half(float* values, Count size) {
  for (Count at = 0; at < size / 2; at += lanes)
    store(load(values + at), values + size / 2 + at, true);
  hwy::FlushStream();
  return values[size - 1];
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(multiply_add);
HWY_EXPORT(read_all);
HWY_EXPORT(copy_half);
HWY_EXPORT(target_name);

namespace {

// The best of a few tries, with work(thread) on every thread at once.
double least_seconds(const std::function<float(int)>& work) {
  double least = HUGE_VAL;
  for (int attempt = 0; attempt < 6; ++attempt) {
    const Stopwatch clock;
#pragma omp parallel
    { [[maybe_unused]] const volatile float kept = work(omp_get_thread_num()); }
    least = std::min(least, clock.seconds());
  }
  return least;
}

}  // namespace

std::string instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

MachinePeaks measure_peaks() {
  const Count threads = omp_get_max_threads();
  constexpr Count operations = Count{3} << 29;
  const double computing = least_seconds(
      [](int /*thread*/) { return HWY_DYNAMIC_DISPATCH(multiply_add)(operations, 0.5F); });

  // Far more than any cache, for few threads or many.
  const Count floats = std::max<Count>(Count{1} << 22, round_up((Count{1} << 27) / threads, 1024));
  const Count bytes = threads * floats * Count{sizeof(float)};
  const Mapping memory = Mapping::zeroed(bytes);
  const auto share_of = [&](int thread) { return memory.as<float>().data() + thread * floats; };
#pragma omp parallel
  std::fill_n(share_of(omp_get_thread_num()), floats, 1.0F);
  const double moving = std::min(least_seconds([&](int thread) {
                                   return HWY_DYNAMIC_DISPATCH(read_all)(share_of(thread), floats);
                                 }),
                                 least_seconds([&](int thread) {
                                   return HWY_DYNAMIC_DISPATCH(copy_half)(share_of(thread), floats);
                                 }));
  return {instruction_set(), static_cast<double>(2 * operations * threads) / computing,
          static_cast<double>(bytes) / moving};
}

}  // namespace halognn
#endif
