#include "device/open.h"

#include <dlfcn.h>

#include "base/error.h"
#include "device/cpu/cpu_device.h"

namespace halognn {
namespace {

constexpr const char* cuda_module = "libhalognn_cuda.so";

template <class Function>
Function* cuda_entry(const char* name) {
  // Never closed, since the device and its exceptions run the module's code.
  void* module = dlopen(cuda_module, RTLD_NOW);
  void* entry = module == nullptr ? nullptr : dlsym(module, name);
  if (entry != nullptr) return reinterpret_cast<Function*>(entry);
  const std::string cause = dlerror();
  if (cause.starts_with(cuda_module)) {
    throw InputError(
        "--device cuda needs halognn's CUDA module ({}); build halognn where the CUDA toolkit is "
        "installed, or use --device cpu",
        cause);
  }
  throw InputError(
      "--device cuda needs NVIDIA's CUDA runtime, cuBLAS and cuSPARSE ({}); install them, add "
      "their folder to LD_LIBRARY_PATH, or use --device cpu",
      cause);
}

}  // namespace

std::vector<GpuId> visible_gpus(const DeviceOptions& options) try {
  std::vector<GpuId> gpus;
  if (options.kind == DeviceKind::cuda)
    cuda_entry<decltype(halognn_list_gpus)>("halognn_list_gpus")(&gpus);
  return gpus;
} catch (const std::exception&) {
  return {};  // Opening the device says why.
}

std::unique_ptr<Device> open_device(const DeviceOptions& options, Count turn) {
  if (options.kind == DeviceKind::remote) return options.open_remote();
  if (options.kind == DeviceKind::cuda) {
    return std::unique_ptr<Device>(
        cuda_entry<decltype(halognn_open_cuda)>("halognn_open_cuda")(options.gpu_math, turn));
  }
  return make_cpu_device(options.kernel, options.precision);
}

}  // namespace halognn
