#include "remote/job.h"

#include "base/error.h"
#include "base/random.h"

namespace halognn {
namespace {

// Structs travel as their bytes, so builds must at least agree on their sizes.
template <class T>
struct SizeStamp {
  static constexpr std::uint64_t value = sizeof(T);
};
template <class... Alternatives>
struct SizeStamp<std::variant<Alternatives...>> {
  static constexpr std::uint64_t value = derive_key(0, SizeStamp<Alternatives>::value...);
};

struct Member {
  Role role;
  std::uint64_t build;
};

constexpr const char* example_job =
    "'mpirun -np 1 halognn train ... --device remote : -np 1 halognn serve --device cuda'";

}  // namespace

Job::Job(Communicator& world, Role role) : world_(world) {
  const std::vector<Member> members = world.all_gather(Member{role, SizeStamp<Request>::value});
  std::vector<Count> clients;
  std::vector<Count> servers;
  for (Count rank = 0; rank < world.size(); ++rank) {
    if (members[rank].role != Role::local)
      (members[rank].role == Role::client ? clients : servers).push_back(rank);
  }
  if (clients.empty() && servers.empty()) return;
  world.together([&] {
    if (servers.empty())
      throw InputError(
          "--device remote needs a serving rank in the same job, as in {}; or pass --device cpu",
          example_job);
    if (servers.size() > clients.size())
      throw InputError(
          "the job has {} serving rank(s) and {} that compute with --device remote; give each "
          "server a client, as in {}",
          servers.size(), clients.size(), example_job);
    if (members[world.rank()].build != members[0].build)
      throw InputError(
          "ranks 0 and {} run different builds of halognn; install the same on all hosts",
          world.rank());
  });
  own_side_ = world.split(role == Role::server ? 1 : 0);
  for (std::size_t at = 0; at < clients.size(); ++at) {
    const Count server = servers[at % servers.size()];
    if (server == world.rank()) clients_.push_back(clients[at]);
    if (clients[at] == world.rank()) connection_ = std::make_unique<Connection>(world, server);
  }
}

}  // namespace halognn
