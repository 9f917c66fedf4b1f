#pragma once

#include <string>
#include <vector>

#include <consul_sync/registrar.h>

namespace example {

struct Task {
  std::string name;
  int port{};
};

/// The part of a node agent that deals with Consul. It is written against `Registrar`, so the program gives
/// it a `Syncer`, and its tests a `Reconciler` whose clock they hold.
class NodeAgent {
 public:
  explicit NodeAgent(consul_sync::Registrar& registrar) : registrar_(registrar) {}

  /// Takes up the tasks that outlived the agent's last run. The services of any others are then removed.
  consul_sync::Result<> restore(const std::vector<Task>& running);

  consul_sync::Result<> start(const Task& task);
  void stop(const std::string& name);

  /// A task must say this every 30 seconds to get traffic.
  consul_sync::Result<> heartbeat(const std::string& name);

 private:
  consul_sync::Registrar& registrar_;
};

}  // namespace example
