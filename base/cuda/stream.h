// Owned CUDA streams and events.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

namespace halognn::gpu {

// Throws unless the call succeeded.
void check(cudaError_t status);

template <auto destroy>
struct Destroyer {
  void operator()(auto* handle) const { destroy(handle); }
};

template <class Handle, auto destroy>
using Unique = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<destroy>>;

class Event;

class Stream {
 public:
  Stream();

  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }
  // Later work on this stream starts after the event's latest record.
  void wait_for(const Event& event) const;
  void synchronise() const;
  [[nodiscard]] bool is_idle() const;

 private:
  Unique<cudaStream_t, cudaStreamDestroy> stream_;
};

// One that was never recorded counts as passed.
class Event {
 public:
  enum class Timing { off, on };
  explicit Event(Timing timing = Timing::off);

  [[nodiscard]] cudaEvent_t get() const { return event_.get(); }
  void record(const Stream& stream);
  void synchronise() const;
  [[nodiscard]] bool has_passed() const;
  [[nodiscard]] double seconds_since(const Event& earlier) const;

 private:
  Unique<cudaEvent_t, cudaEventDestroy> event_;
};

}  // namespace halognn::gpu
