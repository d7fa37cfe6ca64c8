// The calls of NCCL that we make. It is opened at run time, and a build needs neither the library
// nor its header: these signatures and constants are the same in all of its version 2.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "device/direct_link.h"

namespace halognn::gpu {

struct Nccl {
  using Status = int;
  using Communicator = void*;
  struct UniqueId {
    DirectLink::Token bytes;
  };

  static constexpr int bytes = 0;  // The type of data, ncclInt8.

  // Returns why it cannot be used, or else nothing.
  std::string open();
  // Throws unless the call succeeded.
  void check(Status status) const;

  Status (*get_unique_id)(UniqueId*) = nullptr;
  Status (*join)(Communicator*, int ranks, UniqueId, int rank) = nullptr;
  Status (*abort)(Communicator) = nullptr;
  Status (*get_async_error)(Communicator, Status*) = nullptr;
  Status (*group_start)() = nullptr;
  Status (*group_end)() = nullptr;
  Status (*send)(const void*, std::size_t, int type, int peer, Communicator,
                 cudaStream_t) = nullptr;
  Status (*receive)(void*, std::size_t, int type, int peer, Communicator, cudaStream_t) = nullptr;
  Status (*all_gather)(const void*, void*, std::size_t, int type, Communicator,
                       cudaStream_t) = nullptr;
  const char* (*error_text)(Status) = nullptr;
};

}  // namespace halognn::gpu
