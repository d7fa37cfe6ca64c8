// The calls of NCCL that the back end makes, as the fake has them. A status of 0 is success.
#pragma once

#include "device/cuda/nccl_library.h"

struct FakeNcclRank;

#pragma GCC visibility push(default)
extern "C" {
// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
int ncclGetVersion(int* version);
const char* ncclGetErrorString(int status);
int ncclGetUniqueId(halognn::gpu::Nccl::UniqueId* id);
int ncclCommInitRank(FakeNcclRank** made, int ranks, halognn::gpu::Nccl::UniqueId id, int rank);
int ncclCommAbort(FakeNcclRank* self);
int ncclCommGetAsyncError(FakeNcclRank* self, int* status);
int ncclGroupStart();
int ncclGroupEnd();
int ncclSend(const void* from, size_t count, int type, int peer, FakeNcclRank* self,
             cudaStream_t stream);
int ncclRecv(void* to, size_t count, int type, int peer, FakeNcclRank* self, cudaStream_t stream);
int ncclAllGather(const void* from, void* to, size_t count, int type, FakeNcclRank* self,
                  cudaStream_t stream);
// NOLINTEND(readability-identifier-naming)
}
#pragma GCC visibility pop
