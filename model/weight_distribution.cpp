#include "model/weight_distribution.h"

#include "model/local_weights.h"

namespace halognn {

std::vector<float> scatter_weights(Communicator& ranks, const Architecture& architecture,
                                   const std::vector<GlobalId>& dataset_rows,
                                   std::vector<float> whole) {
  if (learned_types(architecture).empty())
    return local_weights(architecture, ranks.broadcast(std::move(whole)), {});
  std::vector<float> shares;
  std::vector<Count> offsets{0};
  for (const std::vector<GlobalId>& rows : ranks.gather(dataset_rows)) {
    const std::vector<float> share = local_weights(architecture, whole, rows);
    shares.insert(shares.end(), share.begin(), share.end());
    offsets.push_back(std::ssize(shares));
  }
  offsets.resize(ranks.size() + 1);
  return ranks.all_to_all(std::move(shares), offsets);
}

std::vector<float> gather_weights(Communicator& ranks, const Architecture& architecture,
                                  const std::vector<GlobalId>& dataset_rows,
                                  const std::vector<float>& local) {
  std::vector<float> whole(ranks.is_root() ? weight_count(architecture) : 0);
  if (!learned_types(architecture).empty()) {
    const auto rows = ranks.gather(dataset_rows);
    const auto shares = ranks.gather(local);
    for (std::size_t peer = 1; peer < rows.size(); ++peer)
      place_local_weights(architecture, shares[peer], rows[peer], whole);
  }
  if (ranks.is_root()) place_local_weights(architecture, local, dataset_rows, whole);
  return whole;
}

}  // namespace halognn
