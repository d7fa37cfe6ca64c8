// Kernel bodies for norms, each of which makes one pass. dense/passes.h says what they compute.
#pragma once

#include "base/cuda/team.h"
#include "dense/cuda/finishes.h"
#include "dense/passes.h"

namespace halognn::gpu {

using Norm = NormPass<MatrixView, Span<float>, Span<GlobalId>>;

struct RowMoments {
  float mean;
  float inverse;
  float mean_gradient;
  float mean_product;
};

// One octet of a row. The input has any additions, and is rounded as it will be stored.
struct NormOctet {
  Octet octet;
  Entries input;
  Entries gradient;
  Entries weight;
};

template <Form form>
HALOGNN_HOST_DEVICE Entries with_additions(const Fetched& input, const Fetched& residual,
                                           const Entries& bias) {
  Entries entries = decoded<form>(input);
  add_to(entries, decoded<form>(residual));
  add_to(entries, bias);
  if constexpr (form == Form::shorts) {
    Fetched rounded{};
    for (std::size_t at = 0; at < 4; ++at)
      rounded.first[at] = bf16_pair(entries[2 * at], entries[2 * at + 1]);
    return decoded<form>(rounded);
  } else {
    return entries;
  }
}

// `for_each_octet(lane, visit)` gives a lane's NormOctets.
template <bool of_gradient, class ForEachOctet>
HALOGNN_HOST_DEVICE RowMoments moments_of(const Team& team, int columns,
                                          ForEachOctet for_each_octet) {
  const auto means_of = [&](auto terms) {
    const auto all = team.sums([&](int lane) {
      std::array<float, of_gradient ? 2 : 1> sums{};
      for_each_octet(lane, [&](const NormOctet& own) {
        const auto [values, factors] = terms(own);
        sums[0] += dot(values, factors);
        if constexpr (of_gradient) sums[1] += dot(product_of(own.gradient, own.weight), factors);
      });
      return sums;
    });
    const float share = 1 / static_cast<float>(columns);
    return std::pair(share * all.front(), share * all.back());
  };
  const auto plain = means_of([](const NormOctet& own) {
    return std::pair(own.input, Entries{1, 1, 1, 1, 1, 1, 1, 1});
  });
  const auto centred = means_of([&](const NormOctet& own) {
    Entries entries = own.input;
    for (int at = 0; at < Octet::size; ++at)
      entries[at] = own.octet[at] < columns ? entries[at] - plain.first : 0;
    return std::pair(entries, entries);
  });
  const float inverse = inverse_deviation(centred.first);
  return {plain.first, inverse, plain.second, inverse * centred.second};
}

// For a layer norm whose rows are too wide for one team to hold.
template <Form form>
struct FindMoments {
  Norm pass;
  Span<RowMoments> moments;

  HALOGNN_HOST_DEVICE void operator()(Count row, const Team& team) const {
    const RowMoments found = moments_of<true>(team, pass.input.width(), [&](int lane, auto visit) {
      for (int index = lane; index < pass.input.octets(); index += team.size()) {
        const Octet octet = pass.input.octet(index);
        visit(
            {octet,
             with_additions<form>(pass.input.fetch<form>(row, octet),
                                  pass.residual.fetch<form>(row, octet),
                                  load(pass.input_bias, octet)),
             pass.step == NormStep::input_gradient ? pass.output.load<form>(row, octet) : Entries{},
             load(pass.weight, octet)});
      }
    });
    team.once([&] { moments[row] = found; });
  }
};

struct NormWork {
  // See ColumnSums for these, and for the strips.
  enum Sum { sums, bias_sums, input_sums, kinds_of_sum };

  Norm pass;
  Count strips;
  Count bands;  // A band has a team's octets.
  Span<RowMoments> moments;
  std::array<MatrixView, kinds_of_sum> subtotals;
};

// A team takes a band of a strip. It fetches each row while it works on the one before.
template <NormStep step, bool by_row, Form form>
struct NormRows {
  static constexpr bool goes_back = step > NormStep::normalise;

  struct Fetches {
    Fetched input;
    Fetched other;  // The residual, or going back the gradient.
    GlobalId id;
  };

  struct Lane : NormOctet {
    Entries input_bias;
    Entries bias;
    // Only batch norm has these four.
    Entries means;
    Entries inverses;
    Entries mean_gradients;
    Entries mean_products;
    Fetches next;
    GlobalId id;
    std::array<Entries, NormWork::kinds_of_sum> sums;
  };

  NormWork work;

  HALOGNN_HOST_DEVICE void operator()(Count index, const Team& team) const {
    const Norm& pass = work.pass;
    const Count strip = index / work.bands;
    PerLane<Lane> lanes;
    team.each([&](int lane) {
      start(lanes[lane], pass.input.octet(index % work.bands * team.size() + lane));
      fetch(lanes[lane], strip);
    });
    for (Count row = strip; row < pass.input.rows; row += work.strips) {
      team.each([&](int lane) {
        Lane& own = lanes[lane];
        own.input = goes_back
                        ? decoded<form>(own.next.input)
                        : with_additions<form>(own.next.input, own.next.other, own.input_bias);
        if (goes_back) own.gradient = decoded<form>(own.next.other);
        own.id = own.next.id;
        fetch(own, row + work.strips);
      });
      RowMoments moments{};
      if (by_row && work.bands > 1) moments = work.moments[row];
      if (by_row && work.bands == 1)
        moments = moments_of<step == NormStep::input_gradient>(
            team, pass.input.width(), [&](int lane, auto visit) { visit(lanes[lane]); });
      team.each([&](int lane) { visit(lanes[lane], row, moments); });
    }
    team.each([&](int lane) {
      for (int sum = 0; sum < NormWork::kinds_of_sum && step != NormStep::normalise; ++sum)
        work.subtotals[sum].store<Form::floats>(strip, lanes[lane].octet, lanes[lane].sums[sum]);
    });
  }

  [[nodiscard]] constexpr Epilogue epilogue() const {
    return {work.pass.bias, work.pass.activation, work.pass.dataset_rows};
  }

  // The compiler drops what a step does not use.
  HALOGNN_HOST_DEVICE void start(Lane& own, Octet octet) const {
    const Norm& pass = work.pass;
    own.octet = octet;
    own.weight = load(pass.weight, octet);
    own.input_bias = load(pass.input_bias, octet);
    own.bias = load(pass.bias, octet);
    own.means = load(pass.means, octet);
    own.inverses = load(pass.variances, octet);
    for (float& entry : own.inverses) entry = inverse_deviation(entry);
    own.mean_gradients = load(pass.mean_gradients, octet);
    own.mean_products = load(pass.mean_products, octet);
  }

  HALOGNN_HOST_DEVICE void fetch(Lane& own, Count row) const {
    const Norm& pass = work.pass;
    if (row >= pass.input.rows) return;
    own.next = {pass.input.fetch<form>(row, own.octet),
                (goes_back ? pass.output : pass.residual).template fetch<form>(row, own.octet),
                step == NormStep::normalise ? epilogue().id_of(row) : 0};
  }

  HALOGNN_HOST_DEVICE void visit(Lane& own, Count row, const RowMoments& moments) const {
    const Norm& pass = work.pass;
    if (!goes_back && (pass.residual.columns > 0 || pass.input_bias.size > 0))
      pass.input.store<form>(row, own.octet, own.input);
    Entries& sums = own.sums[NormWork::sums];
    if (step == NormStep::sum) return add_to(sums, own.input);
    Entries x = own.input;
    for (int at = 0; at < Octet::size; ++at) x[at] -= by_row ? moments.mean : own.means[at];
    if (step == NormStep::sum_squares) return add_to(sums, product_of(x, x));
    x = by_row ? scaled(x, moments.inverse) : product_of(x, own.inverses);
    if (step == NormStep::normalise) {
      return pass.output.store<form>(
          row, own.octet, epilogue().apply(product_of(x, own.weight), own.bias, own.id, own.octet));
    }
    add_to(sums, product_of(own.gradient, x));
    add_to(own.sums[NormWork::bias_sums], own.gradient);
    if (step == NormStep::weight_gradient) return;
    Entries found = own.gradient;
    for (int at = 0; at < Octet::size; ++at) {
      found[at] = by_row
                      ? moments.inverse * (own.weight[at] * found[at] -
                                           (moments.mean_gradient + x[at] * moments.mean_product))
                      : own.inverses[at] * own.weight[at] *
                            (found[at] - (own.mean_gradients[at] + x[at] * own.mean_products[at]));
    }
    pass.input.store<form>(row, own.octet, found);
    add_to(own.sums[NormWork::input_sums], found);
  }
};

}  // namespace halognn::gpu
