// NCCL has no tags: the calls between two ranks match in their order, and must agree on their kind
// and count. Here each message is a file, named by its place in that order, and the receiver
// checks.
#include "tests/fake_cuda/nccl.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

#include "base/stopwatch.h"
#include "tests/fake_cuda/memory.h"
#include "tests/fake_cuda/streams.h"
#include "tests/fake_cuda/violation.h"

using halognn::Count;
using namespace halognn::fake;

namespace {

constexpr int invalid_usage = 5;

enum class Kind : char { message = 'm', gather = 'g' };

struct Post {
  FakeNcclRank* self;
  Kind kind;
  bool sends;
  const void* address;
  size_t bytes;
  int peer;
  cudaStream_t stream;
};

std::optional<std::vector<Post>> open_group;

}  // namespace

struct FakeNcclRank {
  std::string prefix;
  int rank;
  int ranks;
  std::map<int, Count> sent;
  std::map<int, Count> received;
  int failure = 0;

  [[nodiscard]] std::string file_for(int from, int to, Count place) const {
    return fmt::format("{}-{}-{}-{}", prefix, from, to, place);
  }

  void send(const Post& post) {
    const std::string name = file_for(rank, post.peer, sent[post.peer]++);
    std::ofstream(name + ".part", std::ios::binary)
        .put(static_cast<char>(post.kind))
        .write(reinterpret_cast<char*>(storage_of(post.address, post.bytes)),
               static_cast<std::streamsize>(post.bytes));
    std::filesystem::rename(name + ".part", name);
  }

  void receive(const Post& post) {
    constexpr double patience_seconds = 100;
    const std::string name = file_for(post.peer, rank, received[post.peer]++);
    for (const halognn::Stopwatch waited; !std::filesystem::exists(name);) {
      require(waited.seconds() < patience_seconds, "a peer has no matching call");
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    const std::size_t bytes = std::filesystem::file_size(name) - 1;
    std::ifstream file(name, std::ios::binary);
    std::filesystem::remove(name);
    require(file.get() == static_cast<char>(post.kind), "two ranks' calls differ in their order");
    require(bytes == post.bytes, "two ranks' calls differ in their counts");
    file.read(reinterpret_cast<char*>(storage_of(post.address, bytes)),
              static_cast<std::streamsize>(bytes));
  }
};

namespace {

// A group's posts make progress together, and only once their stream reaches them.
void queue_posts(const std::vector<Post>& posts) {
  if (posts.empty()) return;
  for (const Post& post : posts) {
    require(post.stream == posts[0].stream, "a group has several streams");
    require(post.bytes > 0, "a message is empty");
    require(post.peer >= 0 && post.peer < post.self->ranks, "there is no such peer");
    storage_of(post.address, post.bytes);
  }
  enqueue(posts[0].stream, [posts] {
    posts[0].self->failure |= guarded(invalid_usage, [&] {
      for (const bool sends : {true, false}) {
        for (const Post& post : posts) {
          if (post.sends == sends) sends ? post.self->send(post) : post.self->receive(post);
        }
      }
    });
  });
}

int add_to_group(const Post& post, int type) {
  return guarded(invalid_usage, [&] {
    require(type == halognn::gpu::Nccl::bytes, "the data are not bytes");
    require(open_group.has_value(), "a send or a receive outside a group may deadlock");
    open_group.value().push_back(post);
  });
}

}  // namespace

// FAKE_NCCL_VERSION stands in for a machine that lacks a usable library.
int ncclGetVersion(int* version) {
  const char* given = std::getenv("FAKE_NCCL_VERSION");
  *version = given == nullptr ? 22809 : std::stoi(given);
  return 0;
}

const char* ncclGetErrorString(int /*status*/) { return "a call broke a rule"; }

int ncclGetUniqueId(halognn::gpu::Nccl::UniqueId* id) {
  static int made = 0;
  *id = {};
  fmt::format_to_n(id->bytes.data(), id->bytes.size() - 1, "fake-nccl-{}-{}-{}", getpid(),
                   std::time(nullptr), ++made);
  return 0;
}

int ncclCommInitRank(FakeNcclRank** made, int ranks, halognn::gpu::Nccl::UniqueId id, int rank) {
  return guarded(invalid_usage, [&] {
    require(rank >= 0 && rank < ranks && id.bytes[0] != 0, "a rank joins without its place or id");
    *made = new FakeNcclRank{std::filesystem::temp_directory_path() / id.bytes.data(), rank, ranks};
  });
}

int ncclCommAbort(FakeNcclRank* self) {
  run_all_streams();
  // After a failure the peers may not take what was sent.
  for (const auto& [peer, count] : self->sent) {
    if (self->failure != 0) std::filesystem::remove(self->file_for(self->rank, peer, count - 1));
  }
  delete self;
  return 0;
}

int ncclCommGetAsyncError(FakeNcclRank* self, int* status) {
  *status = self->failure;
  return 0;
}

int ncclGroupStart() {
  open_group.emplace();
  return 0;
}

int ncclGroupEnd() {
  return guarded(invalid_usage, [] { queue_posts(std::exchange(open_group, {}).value()); });
}

int ncclSend(const void* from, size_t count, int type, int peer, FakeNcclRank* self,
             cudaStream_t stream) {
  return add_to_group({self, Kind::message, true, from, count, peer, stream}, type);
}

int ncclRecv(void* to, size_t count, int type, int peer, FakeNcclRank* self, cudaStream_t stream) {
  return add_to_group({self, Kind::message, false, to, count, peer, stream}, type);
}

int ncclAllGather(const void* from, void* to, size_t count, int type, FakeNcclRank* self,
                  cudaStream_t stream) {
  return guarded(invalid_usage, [&] {
    require(type == halognn::gpu::Nccl::bytes, "the data are not bytes");
    std::vector<Post> posts;
    for (int peer = 0; peer < self->ranks; ++peer) {
      posts.push_back({self, Kind::gather, true, from, count, peer, stream});
      posts.push_back({self, Kind::gather, false, static_cast<std::byte*>(to) + peer * count, count,
                       peer, stream});
    }
    queue_posts(posts);
  });
}
