// Kernel bodies for a sum of products on tensor cores, in TF32 or bfloat16, that finishes its rows
// before it stores them. cuBLAS would pass over the result once for each term, and again to finish.
//
// A block makes a tile of the result. It goes through the depth in steps of 64 bytes, which it
// copies ahead into shared memory. Each of its four warps makes half of the rows and half of the
// columns.
#pragma once

#include "base/cuda/block.h"
#include "dense/cuda/finishes.h"

namespace halognn::gpu {

struct ProductTile {
  static constexpr int runs = 8;  // Of eight rows, in a warp.
  static constexpr int rows = 2 * 8 * runs;
  static constexpr int columns = 128;
  static constexpr int step_bytes = 64;
  static constexpr int row_words = step_bytes / sizeof(Words);
  static constexpr int weight_words = columns * row_words;
  static constexpr int stages = 3;
  static constexpr int most_terms = 4;
  // A thread sums its own rows' columns, and so many threads share a column.
  static constexpr int strips = 8;

  static constexpr Count steps_in(const MatrixView& matrix) {
    return divide_up(matrix.stride * entry_bytes(matrix.precision), step_bytes);
  }
};

// Lays out one term's weights as the tensor cores take them. A lane's `Words` has two neighbouring
// words of depth for each of two columns of its octet.
struct PackWeights {
  Span<Words> packed;  // It starts at the term's first step.
  MatrixView weight;
  bool is_transposed;  // If so, the weight has a row for each entry of the depth.
  MatrixView output;
  Count term_steps;
  Count all_steps;

  HALOGNN_HOST_DEVICE void operator()(Count cell, Count place) const {
    const Count tile = cell / term_steps;
    const Count step = cell % term_steps;
    const Count lane = place % warp_lanes;
    const Count half_step = place / warp_lanes % 2;
    const auto pair = static_cast<int>(place / warp_lanes / 2 % 4);
    const Octet octet =
        output.octet(tile * 16 + place / (ProductTile::weight_words / 2) * 8 + lane / 4);
    Words words{};
    for (int at = 0; at < 4; ++at) {
      const Count column = octet[2 * pair + at % 2];
      const Count word = step * 16 + lane % 4 * 4 + half_step * 2 + at / 2;
      words[at] = output.is_short()
                      ? bf16_pair(entry(column, 2 * word), entry(column, 2 * word + 1))
                      : to_tf32(std::bit_cast<std::uint32_t>(entry(column, word)));
    }
    packed[(tile * all_steps + step) * ProductTile::weight_words + place] = words;
  }

  [[nodiscard]] HALOGNN_HOST_DEVICE float entry(Count column, Count depth) const {
    const Count row = is_transposed ? depth : column;
    const Count other = is_transposed ? column : depth;
    return row < weight.rows && other < weight.columns ? weight(row, other) : 0;
  }
};

struct FusedOperands {
  std::array<MatrixView, ProductTile::most_terms> terms;
  int steps;
  Span<Words> weights;
  MatrixView output;
  Epilogue epilogue;        // It finishes a product going forward,
  GradientFinish gradient;  // and this one going back.
  MatrixView subtotals;     // Of the output's columns, if a gradient wants them.
};

template <bool goes_back, Form form>
struct FusedProduct {
  using Tile = ProductTile;
  // For each run and each of a thread's two rows in it, an octet.
  using Sums = std::array<std::array<Entries, 2>, Tile::runs>;

  struct Stage {
    std::array<Words, std::size_t{Tile::rows} * Tile::row_words> rows;
    std::array<Words, Tile::weight_words> weights;
  };

  struct Place {
    Count first_row;
    int column_tile;
    int term = 0;  // These two are those of the next copy.
    int offset = 0;
  };

  FusedOperands operands;

  HALOGNN_HOST_DEVICE void operator()(Count tile, Block /*block*/) const {
    auto& stages = Block::shared<std::array<Stage, Tile::stages>>();
    const auto column_tiles =
        static_cast<unsigned>(divide_up(operands.output.columns, Tile::columns));
    Place place{Count{static_cast<unsigned>(tile) / column_tiles} * Tile::rows,
                static_cast<int>(static_cast<unsigned>(tile) % column_tiles)};
    for (int step = 0; step < Tile::stages - 1; ++step) start_copies(place, step, stages[step]);
    Block::PerThread<Sums> sums;
    for (int step = 0; step < operands.steps; ++step) {
      if (goes_back && step == (operands.steps > 6 ? operands.steps - 6 : 0))
        prefetch_finish(place);
      Block::wait<Tile::stages - 2>();
      const int ahead = step + Tile::stages - 1;
      start_copies(place, ahead, stages[ahead % Tile::stages]);
      Block::each([&](int thread) { multiply(stages[step % Tile::stages], thread, sums[thread]); });
    }
    Block::each([&](int thread) { finish(place, thread, sums[thread]); });
  }

  HALOGNN_HOST_DEVICE void start_copies(Place& place, int step, Stage& stage) const {
    if (step >= operands.steps) return Block::end_group();
    const MatrixView& term = operands.terms[place.term];
    const int row_bytes = static_cast<int>(term.stride) * (form == Form::shorts ? 2 : 4);
    const Words* weights = operands.weights.data +
                           (Count{place.column_tile} * operands.steps + step) * Tile::weight_words;
    const auto* first = static_cast<const std::byte*>(term.data) + place.first_row * row_bytes;
    const Count left = term.rows - place.first_row;
    Block::each([&](int thread) {
      const int offset = place.offset + thread % Tile::row_words * int{sizeof(Words)};
      for (int round = 0; round < Tile::rows * Tile::row_words / Block::threads; ++round) {
        const int at = round * Block::threads + thread;
        const bool is_inside = at / Tile::row_words < left && offset < row_bytes;
        Block::start_copy(stage.rows[at],
                          first + (is_inside ? at / Tile::row_words * row_bytes + offset : 0),
                          is_inside);
      }
      for (int round = 0; round < Tile::weight_words / Block::threads; ++round) {
        const int at = round * Block::threads + thread;
        Block::start_copy(stage.weights[at], weights + at, true);
      }
    });
    Block::end_group();
    place.offset += Tile::step_bytes;
    if (place.offset >= row_bytes) place = {place.first_row, place.column_tile, place.term + 1};
  }

  // A tensor core takes 16 columns, 8 rows and half a step. The order within the depth is free, as
  // long as both factors have the same.
  HALOGNN_HOST_DEVICE static void multiply(const Stage& stage, int thread, Sums& sums) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
    const int lane = thread % warp_lanes;
    const Words* rows = &stage.rows[thread / warp_lanes / 2 * Tile::runs * warp_lanes];
    const Words* weights = &stage.weights[thread / warp_lanes % 2 * Tile::weight_words / 2];
#endif
#if __CUDA_ARCH__ >= 800
    std::array<Words, Tile::runs> own;
#pragma unroll
    for (int run = 0; run < Tile::runs; ++run) {
      own[run] = rows[run * warp_lanes + lane];
      for (std::uint32_t& word : own[run]) word = form == Form::shorts ? word : to_tf32(word);
    }
#pragma unroll
    for (int part = 0; part < 8; ++part) {
      const int pair = part % 4;
      const int half = part / 4;
      const Words weight = weights[(2 * pair + half) * warp_lanes + lane];
#pragma unroll
      for (int run = 0; run < Tile::runs; ++run) {
#define HALOGNN_MMA(shape, type)                                                                 \
  asm("mma.sync.aligned." shape ".row.col.f32." type "." type                                    \
      ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                               \
      : "+f"(sums[run][0][2 * pair]), "+f"(sums[run][1][2 * pair]),                              \
        "+f"(sums[run][0][2 * pair + 1]), "+f"(sums[run][1][2 * pair + 1])                       \
      : "r"(weight[0]), "r"(weight[1]), "r"(weight[2]), "r"(weight[3]), "r"(own[run][2 * half]), \
        "r"(own[run][2 * half + 1]))
        if constexpr (form == Form::shorts) {
          HALOGNN_MMA("m16n8k16", "bf16");
        } else {
          HALOGNN_MMA("m16n8k8", "tf32");
        }
      }
    }
#elif !defined(__CUDA_ARCH__)
    for (int cell = 0; cell < Tile::runs * 2 * Octet::size; ++cell) {
      const int run = cell / (2 * Octet::size);
      const int row = cell / Octet::size % 2;
      const int at = cell % Octet::size;
      for (int word = 0; word < 16; ++word) {
        sums[run][row][at] += product_of_words(
            rows[run * warp_lanes + (lane % 4 * 2 + row) * Tile::row_words + word / 4][word % 4],
            weights[(at / 2 * 2 + word / 2 % 2) * warp_lanes + lane / 4 * 4 + word / 4]
                   [word % 2 * 2 + at % 2]);
      }
    }
#endif
  }

  static float product_of_words(std::uint32_t left, std::uint32_t right) {
    const auto value = [](std::uint32_t bits) { return std::bit_cast<float>(bits); };
    if (form == Form::floats) return value(to_tf32(left)) * value(right);
    return value(left << 16U) * value(right << 16U) +
           value(left & 0xffff0000U) * value(right & 0xffff0000U);
  }

  HALOGNN_HOST_DEVICE void prefetch_finish(const Place& place) const {
    Block::each([&](int thread) {
      const Count row = place.first_row + thread;
      const int first = place.column_tile * Tile::columns;
      if (thread >= Tile::rows || row >= operands.output.rows) return;
      for (int at = 0; at < Tile::columns; at += form == Form::shorts ? 64 : 32) {
        for (const MatrixView* matrix :
             {&operands.gradient.activations, &operands.gradient.addend}) {
          if (first + at < matrix->width()) prefetch(matrix->start(row, first + at));
        }
      }
    });
  }

  HALOGNN_HOST_DEVICE void finish(const Place& place, int thread, Sums& sums) const {
    const MatrixView& output = operands.output;
    const int warp = thread / warp_lanes;
    const Octet octet =
        output.octet(place.column_tile * 16 + warp % 2 * 8 + thread % warp_lanes / 4);
    if (octet.first >= output.vector_columns) return;
    const Count first = place.first_row + (warp / 2 * Tile::rows / 2 + thread % 4 * 2);
    const auto row_at = [&](int index) { return first + (index / 2 * 8 + index % 2); };
    const Entries bias = goes_back ? Entries{} : load(operands.epilogue.bias, octet);
    Entries total{};
    // Loads cannot pass a store, so several rows are fetched at once.
    constexpr int together = form == Form::shorts ? 4 : 2;
    HALOGNN_UNROLLED
    for (int done = 0; done < 2 * Tile::runs; done += together) {
      std::array<GradientFinish::Fetches, together> fetches{};
      std::array<GlobalId, together> ids{};
      for (int at = 0; at < together; ++at) {
        const Count row = row_at(done + at);
        if (row >= output.rows) continue;
        if (goes_back) fetches[at] = operands.gradient.fetch<form>(row, octet);
        if (!goes_back) ids[at] = operands.epilogue.id_of(row);
      }
      for (int at = 0; at < together; ++at) {
        const Count row = row_at(done + at);
        if (row >= output.rows) continue;
        const Entries& own = sums[(done + at) / 2][(done + at) % 2];
        const Entries found = goes_back ? operands.gradient.apply<form>(own, fetches[at])
                                        : operands.epilogue.apply(own, bias, ids[at], octet);
        output.store<form>(row, octet, found);
        if (goes_back) add_to(total, found);
      }
    }
    if (goes_back && operands.subtotals.rows > 0) {
      operands.subtotals.store<Form::floats>(
          place.first_row / Tile::rows * Tile::strips + warp / 2 * 4 + thread % 4, octet, total);
    }
  }
};

}  // namespace halognn::gpu
