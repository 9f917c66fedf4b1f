#pragma once

#include <vector>

#include <consul_sync/jobspec.h>
#include <consul_sync/registrar.h>

namespace example {

using consul_sync::TimePoint;
using consul_sync::jobspec::Task;

/// The tasks' processes. They outlive the node agent.
class Processes {
 public:
  virtual ~Processes() = default;
  virtual bool is_running(const Task& task) = 0;
  virtual void start(const Task& task) = 0;
  virtual void signal(const Task& task, int number) = 0;
};

/// Keeps one allocation's tasks running. It is written against `Registrar`, so the program gives it a
/// `Syncer`, and its tests a `Reconciler` with a clock that they control.
class NodeAgent {
 public:
  /// The placement's workload must have been set.
  NodeAgent(consul_sync::Registrar& registrar, Processes& processes,
            const consul_sync::jobspec::Placement& placement);

  void handle(const consul_sync::Event& event, TimePoint now);
  /// Takes the services out of traffic, and then stops the tasks.
  void stop(TimePoint now);
  /// Starts, signals and kills the tasks that are due. Returns false once they have all been stopped.
  bool advance(TimePoint now);

 private:
  struct Supervised {
    Task task;
    TimePoint start_at{};
    TimePoint signal_at{TimePoint::max()};
    TimePoint kill_at{TimePoint::max()};
  };

  consul_sync::Registrar& registrar_;
  Processes& processes_;
  consul_sync::WorkloadId workload_;
  std::vector<Supervised> tasks_;
  bool is_stopping_{};
};

}  // namespace example
