// The calls of the CUDA runtime that the back end makes. Nothing here synchronises implicitly.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <vector>

#include "base/machine.h"
#include "tests/fake_cuda/memory.h"
#include "tests/fake_cuda/streams.h"
#include "tests/fake_cuda/violation.h"

using namespace halognn::fake;

struct CUevent_st {
  bool timed;
  std::shared_ptr<Queue> queue = std::make_shared<Queue>();
  halognn::Count position = 0;
  std::shared_ptr<double> seconds;
};

namespace {

cudaError_t last_error = cudaSuccess;
// As on a GPU, a fault in queued work fails every later call.
bool faulted = false;

template <class Work>
cudaError_t runtime_call(Work work) {
  return faulted ? cudaErrorIllegalAddress : guarded(cudaErrorInvalidValue, work);
}

template <class Work>
cudaError_t waiting_call(Work work) {
  faulted = runtime_call(work) != cudaSuccess;
  return faulted ? cudaErrorIllegalAddress : cudaSuccess;
}

// The machine has four, and the list ends at the first that it lacks.
std::vector<int> visible_gpus() {
  const char* chosen = std::getenv("CUDA_VISIBLE_DEVICES");
  std::istringstream list(chosen == nullptr ? "0,1,2,3" : chosen);
  std::vector<int> gpus;
  for (int gpu = 0; list >> gpu && gpu >= 0 && gpu < 4; list.ignore()) gpus.push_back(gpu);
  return gpus;
}

bool is_visible(int index) { return index >= 0 && index < std::ssize(visible_gpus()); }

}  // namespace

const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaErrorNoDevice) return "no CUDA-capable device is detected";
  return error == cudaErrorIllegalAddress ? "queued work broke a rule" : "a call broke a rule";
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  *driverVersion = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = static_cast<int>(visible_gpus().size());
  return *count == 0 ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return is_visible(device) ? cudaSuccess : cudaErrorInvalidDevice;
}

// The compute capability is 8.0, or with FAKE_CUDA_OLD 7.5, which is too low for mixed precision.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  if (!is_visible(device)) return cudaErrorInvalidDevice;
  std::snprintf(prop->name, sizeof prop->name, "fake GPU %d", visible_gpus()[device]);
  std::snprintf(prop->uuid.bytes, sizeof prop->uuid.bytes, "%d %.12s", visible_gpus()[device],
                halognn::host_name().data());
  prop->major = std::getenv("FAKE_CUDA_OLD") == nullptr ? 8 : 7;
  prop->minor = prop->major == 7 ? 5 : 0;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* /*func*/) {
  attr->ptxVersion = std::getenv("FAKE_CUDA_OLD") == nullptr ? 80 : 75;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = free_memory();
  *total = total_memory();
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  const cudaError_t status = runtime_call([&] { *devPtr = allocate(size); });
  return status == cudaSuccess && *devPtr == nullptr ? last_error = cudaErrorMemoryAllocation
                                                     : status;
}

cudaError_t cudaFree(void* devPtr) {
  return runtime_call([&] { deallocate(devPtr); });
}

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned /*flags*/) {
  return runtime_call([&] { *pHost = allocate_pinned(size); });
}

cudaError_t cudaFreeHost(void* ptr) {
  return runtime_call([&] { deallocate_pinned(ptr); });
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  return runtime_call([&] {
    storage_of(devPtr, count);
    enqueue(stream, [=] { std::memset(storage_of(devPtr, count), value, count); });
  });
}

cudaError_t cudaMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return runtime_call([&] {
    const bool up = kind == cudaMemcpyHostToDevice;
    require(is_on_gpu(dst) == up && is_on_gpu(src) != up,
            "a copy's pointers do not match its kind");
    require(width > 0 && height > 0, "a copy is empty");
    require(width <= dpitch && width <= spitch, "a copy's rows are longer than their pitch");
    const size_t host_bytes = (height - 1) * (up ? spitch : dpitch) + width;
    const bool pinned = is_pinned(up ? src : dst, host_bytes);
    (pinned ? activity().pinned_bytes : activity().pageable_bytes) +=
        halognn::narrow<halognn::Count>(width * height);
    if (!up) activity().downloaded_bytes += halognn::narrow<halognn::Count>(width * height);
    require(!queue_of(stream)->captured, "a copy with the host is captured");
    enqueue(stream, [=] {
      require(is_pinned(up ? src : dst, host_bytes) == pinned, "pinned memory went during a copy");
      for (size_t row = 0; row < height; ++row) {
        auto* to = static_cast<std::byte*>(dst) + row * dpitch;
        const auto* from = static_cast<const std::byte*>(src) + row * spitch;
        std::memcpy(up ? storage_of(to, width) : to, up ? from : storage_of(from, width), width);
      }
    });
  });
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(dst, count, src, count, count, 1, kind, stream);
}

cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args,
                             size_t /*sharedMem*/, cudaStream_t stream) {
  return runtime_call([&] {
    enqueue(stream, work_of({const_cast<void*>(func), gridDim, blockDim, 0, args}));
    auto& captured = queue_of(stream)->captured;
    if (captured) captured->back().kernel = func;
    if (!captured) ++activity().launches;
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned /*flags*/) {
  return runtime_call([&] { *pStream = create_stream(); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return waiting_call([&] { destroy_stream(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return waiting_call([&] { queue_of(stream)->run_until(queue_of(stream)->submitted()); });
}

// It says no at first, so that a caller that does not ask again reads stale data.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  static bool has_refused = false;
  has_refused = !has_refused && !queue_of(stream)->waiting.empty();
  return has_refused ? cudaErrorNotReady : cudaStreamSynchronize(stream);
}

cudaError_t cudaDeviceSynchronize() { return waiting_call(run_all_streams); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return runtime_call(
      [&] { enqueue(stream, [record = *event] { record.queue->run_until(record.position); }); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  *event = new CUevent_st{(flags & cudaEventDisableTiming) == 0};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return runtime_call([&] {
    require(!queue_of(stream)->captured, "a captured event cannot be waited for or timed");
    event->queue = queue_of(stream);
    event->seconds = std::make_shared<double>();
    enqueue(stream, [queue = event->queue.get(), seconds = event->seconds] {
      *seconds = queue->busy_seconds;
    });
    event->position = event->queue->submitted();
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  if (flags != cudaEventRecordExternal) return cudaEventRecord(event, stream);
  auto& captured = queue_of(stream)->captured;
  if (!captured) return cudaErrorIllegalState;
  captured->push_back({.record = [event](cudaStream_t on) { cudaEventRecord(event, on); }});
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return waiting_call([&] { event->queue->run_until(event->position); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return event->queue->finished >= event->position ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return runtime_call([&] {
    for (cudaEvent_t event : {start, end}) {
      require(event->timed && event->seconds && cudaEventQuery(event) == cudaSuccess,
              "an event's time is read, but it has none yet");
    }
    *ms = static_cast<float>(1000 * (*end->seconds - *start->seconds));
  });
}
