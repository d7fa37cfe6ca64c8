// Divides a job's ranks into those that serve devices and those that work, and pairs them up.
#pragma once

#include "remote/connection.h"

namespace halognn {

enum class Role { local, client, server };

class Job {
 public:
  // Collective. Clients go to the servers in turn. It must go before `world` does.
  Job(Communicator& world, Role role);

  // The servers, or else the workers.
  [[nodiscard]] Communicator& own_side() { return own_side_ ? *own_side_ : world_; }
  [[nodiscard]] Communicator& world() { return world_; }
  // Of a server, as ranks of the world.
  [[nodiscard]] const std::vector<Count>& clients() const { return clients_; }
  // Of a client.
  [[nodiscard]] Connection& connection() { return *connection_; }

 private:
  Communicator& world_;
  std::unique_ptr<Communicator> own_side_;
  std::vector<Count> clients_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace halognn
