// Kernel bodies for norms, each of which makes one pass. dense/passes.h says what they compute.
#pragma once

#include "dense/cuda/elementwise.h"
#include "dense/passes.h"

namespace halognn::gpu {

using Norm = NormPass<MatrixView, Span<float>, Span<GlobalId>>;

struct RowMoments {
  float mean;
  float inverse;
  float mean_gradient;
  float mean_product;
};

struct NormInput {
  Norm pass;

  [[nodiscard]] constexpr bool has_additions() const {
    return pass.residual.columns > 0 || pass.input_bias.size > 0;
  }

  // It has the additions, and is rounded as it will be stored.
  [[nodiscard]] HALOGNN_HOST_DEVICE Entries at(Count row, Octet octet) const {
    Entries entries = pass.input.load(row, octet);
    if (pass.residual.columns > 0) add_to(entries, pass.residual.load(row, octet));
    if (pass.input_bias.size > 0) add_to(entries, load(pass.input_bias, octet));
    if (has_additions() && pass.input.is_short()) {
      for (float& entry : entries) entry = as_stored(entry, dropped_bits(Precision::mixed));
    }
    return entries;
  }

  // `input_at` gives the input's octets by their numbers, and `gradient_at` the weighted
  // gradient's.
  template <class Inputs, class Gradients>
  HALOGNN_HOST_DEVICE RowMoments moments(const Team& team, bool of_gradient, Inputs input_at,
                                         Gradients gradient_at) const {
    const float share = 1 / static_cast<float>(pass.input.columns);
    const auto mean_of = [&](auto term) { return share * team.sum(pass.input.octets(), term); };
    constexpr Entries ones{1, 1, 1, 1, 1, 1, 1, 1};
    RowMoments found{mean_of([&](int index) { return dot(input_at(index), ones); })};
    const auto centred = [&](int index) {
      const Octet octet = pass.input.octet(index);
      Entries entries = input_at(index);
      for (int at = 0; at < Octet::size; ++at)
        entries[at] = octet[at] < pass.input.width() ? entries[at] - found.mean : 0;
      return entries;
    };
    found.inverse = inverse_deviation(mean_of([&](int index) {
      const Entries entries = centred(index);
      return dot(entries, entries);
    }));
    if (!of_gradient) return found;
    found.mean_gradient = mean_of([&](int index) { return dot(gradient_at(index), ones); });
    found.mean_product =
        found.inverse * mean_of([&](int index) { return dot(gradient_at(index), centred(index)); });
    return found;
  }
};

// For a layer norm whose rows are too wide for one team to hold.
struct FindMoments {
  NormInput input;
  Span<RowMoments> moments;

  HALOGNN_HOST_DEVICE void operator()(Count row, const Team& team) const {
    const Norm& pass = input.pass;
    const RowMoments found = input.moments(
        team, pass.step == NormStep::input_gradient,
        [&](int index) { return input.at(row, pass.input.octet(index)); },
        [&](int index) {
          const Octet octet = pass.input.octet(index);
          return product_of(pass.output.load(row, octet), load(pass.weight, octet));
        });
    team.once([&] { moments[row] = found; });
  }
};

struct NormWork {
  // See ColumnSums for these, and for the strips.
  enum Sum { sums, bias_sums, input_sums, kinds_of_sum };

  NormInput input;
  Count strips;
  Count bands;  // A band has a team's octets.
  Span<RowMoments> moments;
  std::array<MatrixView, kinds_of_sum> subtotals;
};

template <NormStep step, bool by_row>
struct NormRows {
  static constexpr bool goes_back = step > NormStep::normalise;
  static constexpr int sum_count = step == NormStep::normalise         ? 0
                                   : !goes_back                        ? 1
                                   : step == NormStep::weight_gradient ? 2
                                                                       : 3;

  struct Lane {
    Octet octet;
    Entries means;
    Entries inverses;
    Entries input;
    Entries gradient;
    std::array<Entries, NormWork::kinds_of_sum> sums;
  };

  NormWork work;

  HALOGNN_HOST_DEVICE void operator()(Count index, const Team& team) const {
    const Norm& pass = work.input.pass;
    const Count strip = index / work.bands;
    PerLane<Lane> lanes;
    team.each([&](int lane) {
      Lane& own = lanes[lane];
      own.octet = pass.input.octet(index % work.bands * team.size() + lane);
      if (by_row || step == NormStep::sum) return;
      own.means = load(pass.means, own.octet);
      if (step == NormStep::sum_squares) return;
      own.inverses = load(pass.variances, own.octet);
      for (float& entry : own.inverses) entry = inverse_deviation(entry);
    });
    for (Count row = strip; row < pass.input.rows; row += work.strips) {
      team.each([&](int lane) {
        Lane& own = lanes[lane];
        own.input = goes_back ? pass.input.load(row, own.octet) : work.input.at(row, own.octet);
        if (goes_back) own.gradient = pass.output.load(row, own.octet);
      });
      const RowMoments moments = by_row ? moments_of(team, lanes, row) : RowMoments{};
      team.each([&](int lane) { visit(lanes[lane], row, moments); });
    }
    team.each([&](int lane) {
      for (int sum = 0; sum < sum_count; ++sum)
        work.subtotals[sum].store(strip, lanes[lane].octet, lanes[lane].sums[sum]);
    });
  }

  HALOGNN_HOST_DEVICE RowMoments moments_of(const Team& team, PerLane<Lane>& lanes,
                                            Count row) const {
    if (work.bands > 1) return work.moments[row];
    return work.input.moments(
        team, step == NormStep::input_gradient, [&](int lane) { return lanes[lane].input; },
        [&](int lane) {
          return product_of(lanes[lane].gradient, load(work.input.pass.weight, lanes[lane].octet));
        });
  }

  HALOGNN_HOST_DEVICE void visit(Lane& own, Count row, const RowMoments& moments) const {
    const Norm& pass = work.input.pass;
    if (!goes_back && work.input.has_additions()) pass.input.store(row, own.octet, own.input);
    Entries& sums = own.sums[NormWork::sums];
    if (step == NormStep::sum) return add_to(sums, own.input);
    Entries x = own.input;
    for (int at = 0; at < Octet::size; ++at) x[at] -= by_row ? moments.mean : own.means[at];
    if (step == NormStep::sum_squares) return add_to(sums, product_of(x, x));
    x = by_row ? scaled(x, moments.inverse) : product_of(x, own.inverses);
    if (step == NormStep::normalise) {
      const Epilogue finish{pass.bias, pass.activation, pass.dataset_rows};
      return pass.output.store(row, own.octet,
                               finish(product_of(x, load(pass.weight, own.octet)), row, own.octet));
    }
    add_to(sums, product_of(own.gradient, x));
    add_to(own.sums[NormWork::bias_sums], own.gradient);
    if (step == NormStep::weight_gradient) return;
    const Entries found = input_gradient(own, x, moments);
    pass.input.store(row, own.octet, found);
    add_to(own.sums[NormWork::input_sums], found);
  }

  [[nodiscard]] HALOGNN_HOST_DEVICE Entries input_gradient(const Lane& own, const Entries& x,
                                                           const RowMoments& moments) const {
    const Norm& pass = work.input.pass;
    const Entries weight = load(pass.weight, own.octet);
    Entries found = own.gradient;
    if (by_row) {
      for (int at = 0; at < Octet::size; ++at)
        found[at] = weight[at] * found[at] - (moments.mean_gradient + x[at] * moments.mean_product);
      return scaled(found, moments.inverse);
    }
    add_to(found, load(pass.mean_gradients, own.octet), -1);
    add_to(found, product_of(x, load(pass.mean_products, own.octet)), -1);
    return product_of(product_of(found, weight), own.inverses);
  }
};

}  // namespace halognn::gpu
