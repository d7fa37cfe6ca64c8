// What ends a product or a sum, forward and backward, and kernel bodies that do only that.
#pragma once

#include "base/activation.h"
#include "base/cuda/views.h"

namespace halognn::gpu {

// Bias, ReLU and dropout.
struct Epilogue {
  Span<float> bias;
  Activation activation;
  Span<GlobalId> dataset_rows;

  [[nodiscard]] constexpr bool is_identity() const {
    return bias.size == 0 && activation.is_identity();
  }
  [[nodiscard]] Epilogue from_row(Count first) const {
    return {bias, activation, dataset_rows.size > 0 ? dataset_rows.from(first) : dataset_rows};
  }
  HALOGNN_HOST_DEVICE Entries operator()(const Entries& entries, Count row, Octet octet) const {
    const GlobalId id = id_of(row);
    return apply(entries, load(bias, octet), id, octet);
  }

  // The same in parts, for a kernel that loads early or once.
  [[nodiscard]] HALOGNN_HOST_DEVICE GlobalId id_of(Count row) const {
    return activation.dropout.active() ? dataset_rows[row] : 0;
  }
  [[nodiscard]] HALOGNN_HOST_DEVICE Entries apply(Entries entries, const Entries& biases,
                                                  GlobalId id, Octet octet) const {
    add_to(entries, biases);
    if (activation.is_identity()) return entries;
    const std::uint64_t key = activation.dropout.row_key(id);
    for (int at = 0; at < Octet::size; ++at)
      entries[at] = activation.apply(entries[at], key, octet[at]);
    return entries;
  }
};

template <Form form>
struct ApplyEpilogue {
  MatrixView output;
  MatrixView input;
  Epilogue epilogue;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = output.octet(index);
    const GlobalId id = epilogue.id_of(row);
    const Fetched own = input.fetch<form>(row, octet);
    const Entries bias = load(epilogue.bias, octet);
    output.store<form>(row, octet, epilogue.apply(decoded<form>(own), bias, id, octet));
  }
};

// Adds any addend to a gradient, and takes it back through ReLU and dropout if it has activations.
struct GradientFinish {
  using Fetches = std::array<Fetched, 2>;

  MatrixView activations;
  float scale = 0;
  MatrixView addend;

  [[nodiscard]] constexpr bool is_identity() const {
    return activations.columns == 0 && addend.columns == 0;
  }
  template <Form form>
  [[nodiscard]] HALOGNN_HOST_DEVICE Fetches fetch(Count row, Octet octet) const {
    return {activations.fetch<form>(row, octet), addend.fetch<form>(row, octet)};
  }
  template <Form form>
  [[nodiscard]] HALOGNN_HOST_DEVICE Entries apply(Entries entries, const Fetches& fetches) const {
    add_to(entries, decoded<form>(fetches[1]));
    if (activations.columns == 0) return entries;
    const Entries mask = decoded<form>(fetches[0]);
    for (int at = 0; at < Octet::size; ++at) entries[at] = mask[at] > 0 ? entries[at] * scale : 0;
    return entries;
  }
};

// `output` may be any of the other matrices.
template <Form form>
struct FinishGradient {
  MatrixView output;
  MatrixView gradient;
  GradientFinish finish;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = output.octet(index);
    const GradientFinish::Fetches fetches = finish.fetch<form>(row, octet);
    output.store<form>(row, octet, finish.apply<form>(gradient.load<form>(row, octet), fetches));
  }
};

}  // namespace halognn::gpu
