// Smooth activations and their slopes, in operations that vectorise and round alike everywhere.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace halognn {

enum class Nonlinearity { relu, elu, gelu, sigmoid, tanh, none };

inline constexpr std::array nonlinearity_names{"relu", "elu", "gelu", "sigmoid", "tanh", "none"};

inline const char* name_of(Nonlinearity kind) {
  return nonlinearity_names.at(static_cast<int>(kind));
}

// e^x for x <= 0, to 2 parts in ten million. Below -87 it is 0, so it makes no subnormal.
constexpr float decay(float x) {
  constexpr float rounder = 0x1.8p23F;  // Adding it leaves a whole number in the low bits.
  const float shifted = x * 1.44269504F + rounder;
  const float halvings = shifted - rounder;
  const float rest =
      x - halvings * 0.693359375F + halvings * 2.12194440e-4F;  // ln 2, in two parts.
  float series = 1.0F / 720 + rest * (1.0F / 5040);
  series = 1.0F / 24 + rest * (1.0F / 120 + rest * series);
  series = 1 + rest * (1 + rest * (0.5F + rest * (1.0F / 6 + rest * series)));
  const auto power = std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 127U) << 23U);
  const float result = series * power;
  return x < -87 ? 0 : result;
}

struct ValueAndSlope {
  float value;
  float slope;
};

constexpr ValueAndSlope elu_at(float x) {
  const float below = decay(x > 0 ? 0 : x);
  return {x > 0 ? x : below - 1, below};
}

// The normal distribution's tail is Abramowitz and Stegun's 26.2.17, which is within 7.5e-8.
constexpr ValueAndSlope gelu_at(float x) {
  const float density = 0.39894228F * decay(-0.5F * x * x);
  const float t = 1 / (1 + 0.2316419F * (x < 0 ? -x : x));
  const float series = 1.781477937F + t * (-1.821255978F + t * 1.330274429F);
  const float tail = density * t * (0.319381530F + t * (-0.356563782F + t * series));
  const float below = x < 0 ? tail : 1 - tail;
  return {x * below, below + x * density};
}

constexpr ValueAndSlope sigmoid_at(float x) {
  const float small = decay(x < 0 ? x : -x);
  const float large = 1 / (1 + small);
  return {x < 0 ? small * large : large, small * large * large};
}

// Near zero the quotient would lose its digits, so a series takes over.
constexpr ValueAndSlope tanh_at(float x) {
  const float small = decay(x < 0 ? 2 * x : -2 * x);
  const float share = 1 / (1 + small);
  const float far = (x < 0 ? small - 1 : 1 - small) * share;
  const float near = x * (1 + x * x * (-1.0F / 3 + x * x * (2.0F / 15)));
  return {x * x < 0.01F ? near : far, 4 * small * share * share};
}

constexpr ValueAndSlope nonlinearity_at(Nonlinearity kind, float x) {
  switch (kind) {
    case Nonlinearity::elu:
      return elu_at(x);
    case Nonlinearity::gelu:
      return gelu_at(x);
    case Nonlinearity::sigmoid:
      return sigmoid_at(x);
    case Nonlinearity::tanh:
      return tanh_at(x);
    case Nonlinearity::relu:
      return {x < 0 ? 0 : x, x > 0 ? 1.0F : 0.0F};
    default:
      return {x, 1};
  }
}

}  // namespace halognn
