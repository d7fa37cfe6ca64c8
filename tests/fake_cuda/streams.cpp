#include "tests/fake_cuda/streams.h"

#include <map>
#include <vector>

#include "base/stopwatch.h"
#include "tests/fake_cuda/violation.h"

namespace halognn::fake {
namespace {

std::map<cudaStream_t, std::shared_ptr<Queue>> queues;

}  // namespace

void Queue::run_until(Count position) {
  require(!captured, "something waits for a stream that is being captured");
  while (finished < position) {
    const std::function<void()> work = std::move(waiting.front());
    waiting.pop_front();
    ++finished;
    const Stopwatch clock;
    work();
    busy_seconds += clock.seconds();
  }
}

cudaStream_t create_stream() {
  const auto queue = std::make_shared<Queue>();
  return queues.emplace(reinterpret_cast<cudaStream_t>(queue.get()), queue).first->first;
}

void destroy_stream(cudaStream_t stream) {
  const std::shared_ptr<Queue> queue = queue_of(stream);
  queues.erase(stream);
  queue->run_until(queue->submitted());
}

const std::shared_ptr<Queue>& queue_of(cudaStream_t stream) {
  require(queues.contains(stream), "work is on the default stream, or a destroyed one");
  return queues[stream];
}

void enqueue(cudaStream_t stream, std::function<void()> work) {
  Queue& queue = *queue_of(stream);
  queue.captured ? queue.captured->push_back({std::move(work)})
                 : queue.waiting.push_back(std::move(work));
}

std::function<void()> work_of(const cudaKernelNodeParams& launch) {
  const dim3 blocks = launch.gridDim;
  const dim3 threads = launch.blockDim;
  require(blocks.x > 0 && blocks.y > 0 && blocks.y < 65536 && threads.x > 0 && threads.y > 0 &&
              threads.x * threads.y <= 1024,
          "a launch has a shape that CUDA refuses");
  const auto* kernel = static_cast<const Kernel*>(launch.func);
  const auto* first = static_cast<const std::byte*>(launch.kernelParams[0]);
  return [=, argument = std::vector(first, first + kernel->argument_bytes)] {
    kernel->run(blocks, threads, argument.data());
  };
}

void run_all_streams() {
  for (const auto& [stream, queue] : queues) queue->run_until(queue->submitted());
}

Activity& activity() {
  static Activity counts;
  return counts;
}

}  // namespace halognn::fake
