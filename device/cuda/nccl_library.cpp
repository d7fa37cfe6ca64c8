#include "device/cuda/nccl_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace halognn::gpu {

std::string Nccl::open() {
  constexpr int first_with_sends = 2700;
  // Never closed, since it has threads of its own.
  void* library = dlopen("libnccl.so.2", RTLD_NOW);
  if (library == nullptr) return dlerror();
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
  };
  Status (*get_version)(int*) = nullptr;
  int version = 0;
  find(get_version, "ncclGetVersion");
  if (get_version == nullptr || get_version(&version) != 0 || version < first_with_sends)
    return "libnccl.so.2 is older than version 2.7";
  find(get_unique_id, "ncclGetUniqueId");
  find(join, "ncclCommInitRank");
  find(abort, "ncclCommAbort");
  find(get_async_error, "ncclCommGetAsyncError");
  find(group_start, "ncclGroupStart");
  find(group_end, "ncclGroupEnd");
  find(send, "ncclSend");
  find(receive, "ncclRecv");
  find(all_gather, "ncclAllGather");
  find(error_text, "ncclGetErrorString");
  return {};
}

void Nccl::check(Status status) const {
  if (status == 0) return;
  throw std::runtime_error(fmt::format(
      "NCCL failed: {}; NCCL_DEBUG=WARN shows more, and --gpu-exchange host does without it",
      error_text(status)));
}

}  // namespace halognn::gpu
