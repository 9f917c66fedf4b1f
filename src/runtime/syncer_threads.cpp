#include "runtime/syncer_threads.h"

#include <random>
#include <utility>

#include "runtime/drift_watch.h"
#include "target/agent/agent_target.h"

namespace consul_sync {
namespace {

DriftWatch::Listener drift_listener(EngineThreads& threads) {
  return {.known_node = [&] { return threads.read([](const Engine& engine) { return engine.node(); }); },
          .request_list = [&] { threads.change([](Engine& engine) { engine.resync(); }); },
          .state =
              [&](const Result<>& state) {
                threads.change([&](Engine& engine) { engine.set_watching(state); });
              }};
}

}  // namespace

Connection connection_to(std::unique_ptr<Agent> agent) {
  const auto follow = [&watched = *agent](EngineThreads& threads,
                                          const SyncOptions& options) -> std::shared_ptr<void> {
    if (!options.watch) return nullptr;
    return std::make_shared<DriftWatch>(watched, drift_listener(threads),
                                        options.seed.value_or(std::random_device{}()));
  };
  return {std::make_unique<AgentTarget>(std::move(agent)), follow};
}

SyncerThreads::SyncerThreads(Connection connection, SyncOptions options)
    : options_(std::move(options)),
      follow_(std::move(connection.follow)),
      dispatcher_(options_),
      engine_(std::move(connection.target), options_,
              [this](Event event) { dispatcher_.post(std::move(event)); }) {}

void SyncerThreads::start() {
  follower_ = follow_(engine_, options_);
  engine_.start();
}

void SyncerThreads::stop() {
  engine_.stop();
  follower_.reset();
  dispatcher_.stop();
}

}  // namespace consul_sync
