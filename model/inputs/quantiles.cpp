#include "model/inputs/quantiles.h"

#include <cmath>
#include <numbers>

namespace halognn {
namespace {

constexpr Count most_sampled_rows = 100'000;
constexpr Count most_knots = 1000;
constexpr Count columns_a_round = 64;

// Collective. This rank's rows among those that have the lowest keys of all.
std::vector<GlobalId> sampled_rows(Communicator& ranks, const std::vector<std::uint64_t>& keys) {
  std::array rows{std::ssize(keys)};
  ranks.sum(rows);
  // The keys are hashes, so the root need see only a few more than it takes.
  const double share = 1.1 * ratio(most_sampled_rows, std::max<Count>(rows[0], 1));
  std::uint64_t end = share < 1 ? static_cast<std::uint64_t>(share * 0x1p64) : UINT64_MAX;
  std::vector<std::uint64_t> low;
  std::ranges::copy_if(keys, std::back_inserter(low), [&](std::uint64_t key) { return key < end; });
  for (const auto& own : ranks.gather(std::exchange(low, {})))
    low.insert(low.end(), own.begin(), own.end());
  if (std::ssize(low) > most_sampled_rows) {
    std::ranges::nth_element(low, low.begin() + most_sampled_rows);
    end = low[most_sampled_rows];
  }
  end = ranks.all_gather(end)[0];
  std::vector<GlobalId> sampled;
  for (Count row = 0; row < std::ssize(keys); ++row) {
    if (keys[row] < end) sampled.push_back(row);
  }
  return sampled;
}

// It is row-major, with the listed columns of the listed rows.
std::vector<float> cells_of(const Features& features, const std::vector<GlobalId>& rows,
                            std::span<const Count> columns) {
  std::vector<float> cells(rows.size() * columns.size());
  const auto* sparse = std::get_if<SparseMatrix>(&features);
  auto cell = cells.begin();
  for (const GlobalId row : rows) {
    if (sparse == nullptr) {
      const auto& dense = std::get<DenseMatrix>(features);
      for (const Count column : columns) *cell++ = dense.values[row * dense.columns + column];
      continue;
    }
    const auto end = sparse->indices.begin() + sparse->offsets[row + 1];
    auto stored = std::lower_bound(sparse->indices.begin() + sparse->offsets[row], end, columns[0]);
    for (const Count column : columns) {
      while (stored != end && *stored < column) ++stored;
      *cell++ =
          stored != end && *stored == column ? sparse->values[stored - sparse->indices.begin()] : 0;
    }
  }
  return cells;
}

// The value that a standard normal variable stays below with this chance. From 0, Newton's method
// comes nearer at each step.
double normal_score(double share) {
  double score = 0;
  double step = 1;
  while (std::abs(step) > 1e-9) {
    const double below = std::erfc(-score / std::numbers::sqrt2) / 2;
    step = (share - below) * std::sqrt(2 * std::numbers::pi) * std::exp(score * score / 2);
    score += step;
  }
  return score;
}

// Equal values share the middle of their ranks, so a value that is common does not become an
// outlier.
Knots knots_of(const std::vector<float>& sorted, bool keeps_zero) {
  const Count size = std::ssize(sorted);
  if (size == 0) return {{0}, {0}};
  const Count count = std::min(size, most_knots);
  Knots knots;
  for (Count knot = 0; knot < count; ++knot) {
    const float value = sorted[knot * (size - 1) / std::max<Count>(count - 1, 1)];
    if (knot > 0 && value == knots.values.back()) continue;
    const auto [first, end] = std::ranges::equal_range(sorted, value);
    knots.values.push_back(value);
    knots.scores.push_back(static_cast<float>(
        normal_score(ratio((first - sorted.begin()) + (end - sorted.begin()), 2 * size))));
  }
  // Centring would fill a sparse matrix, unless the column is mostly filled as it is.
  if (keeps_zero && 2 * std::ranges::count(sorted, 0.0F) > size) {
    const float at_zero = knots.score_of(0);
    for (float& score : knots.scores) score -= at_zero;
  }
  return knots;
}

}  // namespace

void fit_quantiles(Communicator& ranks, const Features& features,
                   const std::vector<std::uint64_t>& keys, const std::vector<Count>& columns,
                   std::vector<Knots>& knots, std::vector<float>& medians) {
  const std::vector<GlobalId> rows = sampled_rows(ranks, keys);
  for (std::span<const Count> rest = columns; !rest.empty();) {
    const auto some = rest.first(std::min(columns_a_round, std::ssize(rest)));
    rest = rest.subspan(some.size());
    const auto shares = ranks.gather(cells_of(features, rows, some));
    std::vector<float> found;  // For each column: its median, its knots' number, and they.
    for (std::size_t at = 0; at < some.size() && ranks.is_root(); ++at) {
      std::vector<float> known;
      for (const std::vector<float>& cells : shares) {
        for (std::size_t cell = at; cell < cells.size(); cell += some.size()) {
          // Adding zero gives -0 the bits of 0, which it would otherwise sort beside by chance.
          if (!std::isnan(cells[cell])) known.push_back(cells[cell] + 0.0F);
        }
      }
      std::ranges::sort(known);
      const Knots own = knots_of(known, std::holds_alternative<SparseMatrix>(features));
      found.push_back(known.empty() ? 0 : known[known.size() / 2]);
      found.push_back(static_cast<float>(own.values.size()));
      found.insert(found.end(), own.values.begin(), own.values.end());
      found.insert(found.end(), own.scores.begin(), own.scores.end());
    }
    found = ranks.broadcast(std::move(found));
    auto next = found.begin();
    for (const Count column : some) {
      medians[column] = *next++;
      const auto count = static_cast<Count>(*next++);
      knots[column] = {{next, next + count}, {next + count, next + 2 * count}};
      next += 2 * count;
    }
  }
}

}  // namespace halognn
