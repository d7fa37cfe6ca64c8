#include "partition/metis_call.h"

#include <fcntl.h>
#include <metis.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <limits>
#include <new>

#include "base/error.h"
#include "base/random.h"

namespace halognn {
namespace {

constexpr double metis_slack = 0.04;
constexpr double least_metis_slack = 0.005;

// METIS prints remarks to standard output, where they would corrupt a JSON report.
class MutedOutput {
 public:
  MutedOutput() {
    std::fflush(stdout);
    const int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(sink, STDOUT_FILENO);
    close(sink);
  }
  MutedOutput(const MutedOutput&) = delete;
  MutedOutput& operator=(const MutedOutput&) = delete;
  ~MutedOutput() {
    std::fflush(stdout);
    dup2(saved_, STDOUT_FILENO);
    close(saved_);
  }

 private:
  int saved_ = dup(STDOUT_FILENO);
};

// METIS sums weights in its index type.
Count metis_unit(Count total) {
  return divide_up(total + 1, std::numeric_limits<idx_t>::max() / 4);
}

// Two weights a vertex: one for its dense work, and one for its edges.
std::vector<idx_t> metis_weights(const std::vector<Bulk>& bulks, Count parts) {
  const Bulk total = std::accumulate(bulks.begin(), bulks.end(), Bulk{});
  // No hub should outweigh half a part.
  const Count heaviest = divide_up(total.edges, 2 * parts);
  std::vector<idx_t> weights;
  for (const auto [vertices, edges] : bulks) {
    weights.push_back(narrow<idx_t>(divide_up(vertices, metis_unit(total.vertices))));
    weights.push_back(narrow<idx_t>(divide_up(std::min(edges, heaviest), metis_unit(total.edges))));
  }
  return weights;
}

template <class Value>
std::vector<idx_t> metis_array(const std::vector<Value>& values, Count unit = 1) {
  std::vector<idx_t> narrowed(values.size());
  std::ranges::transform(values, narrowed.begin(),
                         [&](Count value) { return narrow<idx_t>(divide_up(value, unit)); });
  return narrowed;
}

}  // namespace

std::vector<PartId> run_metis(const MetisInput& input, const Capacities& capacities,
                              std::uint64_t seed) {
  if (!std::in_range<idx_t>(input.links.size()) || !std::in_range<idx_t>(2 * input.links.rows())) {
    throw InputError(
        "{} nodes and {} edges, counting reverses, are more than METIS can index ({}); leave out "
        "--coarsen",
        input.links.rows(), input.links.size(), std::numeric_limits<idx_t>::max());
  }
  std::vector<idx_t> offsets = metis_array(input.links.offsets);
  std::vector<idx_t> links = metis_array(input.links.entries);
  std::vector<idx_t> link_weights =
      metis_array(input.link_weights,
                  metis_unit(std::reduce(input.link_weights.begin(), input.link_weights.end())));
  std::vector<idx_t> weights = metis_weights(input.bulks, capacities.parts());
  auto vertex_count = narrow<idx_t>(input.links.rows());
  auto part_count = narrow<idx_t>(capacities.parts());
  // METIS has one tolerance for all parts, so the largest sets it.
  const auto imbalance = static_cast<real_t>(
      1 + std::max(least_metis_slack, metis_slack / capacities.largest_weight()));
  std::array imbalances{imbalance, imbalance};
  idx_t constraints = imbalances.size();
  std::vector<real_t> shares;
  for (Count part = 0; part < part_count; ++part)
    shares.insert(shares.end(), constraints, static_cast<real_t>(capacities.share(part)));
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = narrow<idx_t>(Random(seed).below(std::numeric_limits<idx_t>::max()));

  idx_t cut = 0;
  std::vector<idx_t> chosen(vertex_count);
  const MutedOutput muted;
  const int status = METIS_PartGraphKway(
      &vertex_count, &constraints, offsets.data(), links.data(), weights.data(), nullptr,
      link_weights.empty() ? nullptr : link_weights.data(), &part_count, shares.data(),
      imbalances.data(), options.data(), &cut, chosen.data());
  if (status == METIS_ERROR_MEMORY) throw std::bad_alloc();
  if (status != METIS_OK) throw std::runtime_error("METIS failed; try --method libra");
  std::vector<PartId> owners(vertex_count);
  std::ranges::transform(chosen, owners.begin(), narrow<PartId, idx_t>);
  return owners;
}

}  // namespace halognn
