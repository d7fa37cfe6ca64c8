#include "comm/device_turn.h"

#include <algorithm>
#include <map>

#include "base/fingerprint.h"

namespace halognn {

DeviceTurn take_device_turn(Communicator& ranks, const DeviceOptions& options) {
  const std::vector<GpuId> visible = visible_gpus(options);
  const auto views = ranks.all_gather(Fingerprint().add(visible).value());
  const Count turn = std::count(views.begin(), views.begin() + ranks.rank(), views[ranks.rank()]);

  const std::vector<GpuId> taken =
      ranks.all_gather(visible.empty() ? GpuId{} : visible[turn % visible.size()]);
  std::map<GpuId, Count> first_taker;
  for (Count rank = 0; rank < ranks.size(); ++rank) {
    const auto [first, is_new] = first_taker.emplace(taken[rank], rank);
    if (is_new || taken[rank] == GpuId{}) continue;
    return {turn, fmt::format("ranks {} and {} share a GPU; to give each its own, or its own MIG "
                              "slice, put one UUID in each rank's CUDA_VISIBLE_DEVICES",
                              first->second, rank)};
  }
  return {turn};
}

}  // namespace halognn
