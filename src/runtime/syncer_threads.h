#pragma once

#include <functional>
#include <memory>

#include "consul_sync/agent.h"
#include "runtime/dispatcher.h"
#include "runtime/engine_threads.h"

namespace consul_sync {

/// A target, with what follows that target beside the engine's own requests.
struct Connection {
  std::unique_ptr<Target> target;
  /// Starts threads that tell the engine what they learn, such as the watches. They end with the result.
  std::function<std::shared_ptr<void>(EngineThreads&, const SyncOptions&)> follow;
};

/// The agent is followed by a `DriftWatch`, if the options ask for one.
Connection connection_to(std::unique_ptr<Agent> agent);

/// Connects a `Syncer`'s three kinds of thread: the engine's workers, those that follow the target, and the
/// one that delivers events.
class SyncerThreads {
 public:
  SyncerThreads(Connection connection, SyncOptions options);

  // Starting and stopping are apart from construction and destruction, because a callback may use the Syncer
  // for as long as the threads run.
  void start();
  void stop();

  EngineThreads& engine() { return engine_; }

 private:
  SyncOptions options_;
  decltype(Connection::follow) follow_;
  Dispatcher dispatcher_;
  EngineThreads engine_;
  std::shared_ptr<void> follower_;
};

}  // namespace consul_sync
