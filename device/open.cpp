#include "device/open.h"

#include <dlfcn.h>

#include "base/error.h"
#include "device/cpu/cpu_device.h"

namespace halognn {
namespace {

// It is opened only for --device cuda, so one install serves hosts with and without a GPU. It is
// sought on LD_LIBRARY_PATH, beside the program, and in ../lib/halognn. It links the CUDA runtime
// dynamically and uses no managed memory, as API-forwarding layers and virtual GPUs require.
constexpr const char* cuda_module = "libhalognn_cuda.so";

void require_own_build(void* module) {
  auto* interface =
      reinterpret_cast<decltype(&halognn_gpu_interface)>(dlsym(module, "halognn_gpu_interface"));
  if (interface != nullptr && interface() == std::string_view(HALOGNN_GPU_INTERFACE)) return;
  throw InputError(
      "the {} that was found belongs to another version of halognn; check LD_LIBRARY_PATH, or "
      "install halognn again",
      cuda_module);
}

template <class Function>
Function* cuda_entry(const char* name) {
  // Never closed, since the device and its exceptions run the module's code.
  void* module = dlopen(cuda_module, RTLD_NOW);
  if (module != nullptr) {
    require_own_build(module);
    return reinterpret_cast<Function*>(dlsym(module, name));
  }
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
    if (options.gpu_kernel == GpuKernel::cusparse && options.precision != Precision::fp32) {
      throw InputError(
          "the cusparse kernel takes only float32; use --gpu-kernel auto with --precision mixed");
    }
    return std::unique_ptr<Device>(
        cuda_entry<decltype(halognn_open_gpu)>("halognn_open_gpu")(&options, turn));
  }
  return make_cpu_device(options.kernel, options.precision);
}

}  // namespace halognn
