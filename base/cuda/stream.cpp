#include "base/cuda/stream.h"

#include <stdexcept>
#include <string>

namespace halognn::gpu {
namespace {

bool has_ended(cudaError_t status) {
  if (status == cudaErrorNotReady) return false;
  check(status);
  return true;
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string("CUDA failed: ") + cudaGetErrorString(status));
}

Stream::Stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  stream_.reset(stream);
}

void Stream::wait_for(const Event& event) const {
  check(cudaStreamWaitEvent(get(), event.get(), 0));
}

void Stream::synchronise() const { check(cudaStreamSynchronize(get())); }

bool Stream::is_idle() const { return has_ended(cudaStreamQuery(get())); }

Event::Event(Timing timing) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event,
                                 timing == Timing::on ? cudaEventDefault : cudaEventDisableTiming));
  event_.reset(event);
}

void Event::record(const Stream& stream) { check(cudaEventRecord(get(), stream.get())); }

void Event::synchronise() const { check(cudaEventSynchronize(get())); }

bool Event::has_passed() const { return has_ended(cudaEventQuery(get())); }

double Event::seconds_since(const Event& earlier) const {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, earlier.get(), get()));
  return milliseconds / 1000.0;
}

}  // namespace halognn::gpu
