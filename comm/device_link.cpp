#include "comm/device_link.h"

#include "device/direct_link.h"

namespace halognn {

std::string link_devices(Communicator& ranks, Device& device, GpuExchange wish, bool share_a_gpu) {
  if (ranks.size() == 1) return {};
  DirectLink* link = device.direct_link();
  const bool is_required = ranks.any(wish == GpuExchange::nccl);
  const bool is_excluded = link == nullptr || wish == GpuExchange::host;
  // NCCL refuses ranks that share a GPU, unless the user has told it otherwise.
  if (!is_required && ranks.any(is_excluded || share_a_gpu)) return {};

  std::string obstacle;
  ranks.together([&] {
    if (is_excluded)
      throw InputError("--gpu-exchange nccl needs --device cuda and the same flag on every rank");
    obstacle = link->obstacle();
    if (is_required && !obstacle.empty()) {
      throw InputError(
          "--gpu-exchange nccl needs NVIDIA's NCCL ({}); install it, add its folder to "
          "LD_LIBRARY_PATH, or use --gpu-exchange host",
          obstacle);
    }
  });
  if (ranks.any(!obstacle.empty()))
    return "rows pass between the GPUs through the host, since not every rank has NCCL";
  DirectLink::Token token{};
  ranks.on_root([&] { token = link->new_token(); });
  link->join(ranks.all_gather(token)[0], ranks.rank(), ranks.size());
  return "rows pass between the GPUs through NCCL";
}

}  // namespace halognn
