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
/// it a `Syncer`, and its tests a `Reconciler` with a clock that they control.
class NodeAgent {
 public:
  explicit NodeAgent(consul_sync::Registrar& registrar) : registrar_(registrar) {}

  /// Declares the tasks that are still running after a restart. Other tasks' services are then removed.
  consul_sync::Result<> restore(const std::vector<Task>& running);

  consul_sync::Result<> start(const Task& task);
  void stop(const std::string& name);

  /// Reports that the task is alive. A task gets traffic only if this is called every 30 seconds.
  consul_sync::Result<> heartbeat(const std::string& name);

 private:
  consul_sync::Registrar& registrar_;
};

}  // namespace example
