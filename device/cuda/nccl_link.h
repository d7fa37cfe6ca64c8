// The direct link between GPUs, by NCCL.
#pragma once

#include "device/cuda/buffers.h"
#include "device/direct_link.h"

namespace halognn::gpu {

// What a link needs of its device, which outlives it.
class LinkedGpu {
 public:
  virtual Context& context() = 0;
  virtual Buffers& buffers() = 0;
  virtual Mailbox new_mailbox(const Stream* copy_stream, Count bytes) = 0;

 protected:
  ~LinkedGpu() = default;
};

std::unique_ptr<DirectLink> make_nccl_link(LinkedGpu& gpu);

}  // namespace halognn::gpu
