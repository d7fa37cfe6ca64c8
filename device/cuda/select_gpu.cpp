#include "device/cuda/select_gpu.h"

#include <cstdlib>

#include "base/cuda/launch.h"
#include "base/cuda/stream.h"
#include "base/error.h"
#include "device/open.h"

namespace halognn::gpu {
namespace {

std::string cuda_version(int number) {
  return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

[[noreturn]] void explain_absence(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0 || status == cudaErrorStubLibrary) {
    throw InputError(
        "--device cuda needs NVIDIA's driver, and libcuda.so.1 is not on this machine; "
        "install it, or use --device cpu");
  }
  if (status == cudaErrorInsufficientDriver) {
    throw InputError(
        "--device cuda needs a driver for CUDA {}, and this machine's is for {}; update it, "
        "or build halognn with an older toolkit",
        cuda_version(CUDART_VERSION), cuda_version(driver));
  }
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  throw InputError("--device cuda found no GPU ({}){}; check 'nvidia-smi', or use --device cpu",
                   cudaGetErrorString(status),
                   visible == nullptr
                       ? ""
                       : fmt::format(" with CUDA_VISIBLE_DEVICES={:?}", std::string(visible)));
}

std::vector<cudaDeviceProp> visible_properties() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) explain_absence(status);
  std::vector<cudaDeviceProp> all(count);
  for (int index = 0; index < count; ++index) check(cudaGetDeviceProperties(&all[index], index));
  return all;
}

// A GPU for which there is no code fails only when a kernel is loaded.
void require_kernels_for(const cudaDeviceProp& gpu) {
  const cudaError_t status = load_kernels();
  if (status == cudaSuccess) return;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  throw InputError(
      "the {0} cannot run halognn's kernels ({1}): it has compute capability {2}.{3} and a driver "
      "for CUDA {4}, and they were built by CUDA {5} for {6}; build with "
      "-DCMAKE_CUDA_ARCHITECTURES={2}{3}, or update the driver",
      gpu.name, cudaGetErrorString(status), gpu.major, gpu.minor, cuda_version(driver),
      cuda_version(CUDART_VERSION), built_architectures());
}

}  // namespace

std::string select_gpu(Count turn, Precision precision) {
  const std::vector<cudaDeviceProp> all = visible_properties();
  const int index = narrow<int>(turn % std::ssize(all));
  check(cudaSetDevice(index));
  require_kernels_for(all[index]);
  if (precision == Precision::mixed && all[index].major < 8) {
    throw InputError(
        "--precision mixed needs a GPU of compute capability 8.0 or more, and the {} has {}.{}; "
        "use --precision fp32",
        all[index].name, all[index].major, all[index].minor);
  }
  return fmt::format("cuda:{}, {}", index, all[index].name);
}

}  // namespace halognn::gpu

void halognn::halognn_list_gpus(std::vector<GpuId>* gpus) {
  for (const cudaDeviceProp& gpu : gpu::visible_properties())
    gpus->push_back(std::to_array(gpu.uuid.bytes));
}
