#include "consul_sync/syncer.h"

#include <optional>
#include <random>
#include <utility>

#include "runtime/dispatcher.h"
#include "runtime/drift_watch.h"
#include "runtime/engine_threads.h"

namespace consul_sync {

/// Connects the three kinds of thread: the engine's workers, the watches, and the one that delivers events.
class SyncerThreads {
 public:
  SyncerThreads(std::unique_ptr<Agent> agent, SyncOptions options)
      : options_(std::move(options)),
        dispatcher_(options_),
        engine_(std::move(agent), options_, [this](Event event) { dispatcher_.post(std::move(event)); }) {}

  // Starting and stopping are apart from construction and destruction, because a callback may use the Syncer
  // for as long as the threads run.
  void start() {
    if (options_.watch) {
      drift_watch_.emplace(engine_.main_agent(), drift_listener(),
                           options_.seed.value_or(std::random_device{}()));
    }
    engine_.start();
  }

  void stop() {
    engine_.stop();
    drift_watch_.reset();
    dispatcher_.stop();
  }

  EngineThreads& engine() { return engine_; }

 private:
  DriftWatch::Listener drift_listener() {
    return {.known_node = [this] { return engine_.read([](const Engine& engine) { return engine.node(); }); },
            .request_list = [this] { engine_.change([](Engine& engine) { engine.resync(); }); },
            .state =
                [this](const Result<>& state) {
                  engine_.change([&](Engine& engine) { engine.set_watching(state); });
                }};
  }

  SyncOptions options_;
  Dispatcher dispatcher_;
  EngineThreads engine_;
  std::optional<DriftWatch> drift_watch_;
};

Syncer::Syncer(std::unique_ptr<Agent> agent, SyncOptions options)
    : Syncer(std::make_unique<SyncerThreads>(std::move(agent), std::move(options))) {}

Syncer::Syncer(std::unique_ptr<SyncerThreads> threads) : threads_(std::move(threads)) { threads_->start(); }

Syncer::~Syncer() { threads_->stop(); }

Result<> Syncer::set(Workload workload) {
  return threads_->engine().change([&](Engine& engine) { return engine.set(std::move(workload)); });
}

void Syncer::remove(const WorkloadId& workload) {
  threads_->engine().change([&](Engine& engine) { engine.remove(workload); });
}

void Syncer::remove_now(const WorkloadId& workload) {
  threads_->engine().change([&](Engine& engine) { engine.remove_now(workload); });
}

void Syncer::restored() {
  threads_->engine().change([](Engine& engine) { engine.restored(); });
}

void Syncer::hold_removals(Duration duration) {
  threads_->engine().change([&](Engine& engine) { engine.hold_removals(duration); });
}

Result<> Syncer::promote(const WorkloadId& workload) {
  return threads_->engine().change([&](Engine& engine) { return engine.promote(workload); });
}

Result<> Syncer::update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                            std::string output) {
  return threads_->engine().change(
      [&](Engine& engine) { return engine.update_ttl(workload, check, health, std::move(output)); });
}

Result<> Syncer::update_role(const WorkloadId& workload, const std::string& service, const std::string& role,
                             bool succeeded, const std::string& output) {
  return threads_->engine().change(
      [&](Engine& engine) { return engine.update_role(workload, service, role, succeeded, output); });
}

Result<> Syncer::enable_maintenance(const WorkloadId& workload, std::string reason) {
  return threads_->engine().change(
      [&](Engine& engine) { return engine.enable_maintenance(workload, std::move(reason)); });
}

Result<> Syncer::disable_maintenance(const WorkloadId& workload) {
  return threads_->engine().change([&](Engine& engine) { return engine.disable_maintenance(workload); });
}

void Syncer::resync() {
  threads_->engine().change([](Engine& engine) { engine.resync(); });
}

std::vector<ServiceStatus> Syncer::status() const {
  return threads_->engine().read([](const Engine& engine) { return engine.status(); });
}

std::vector<ServiceStatus> Syncer::status(const WorkloadId& workload) const {
  return threads_->engine().read([&](const Engine& engine) { return engine.status(workload); });
}

std::optional<Error> Syncer::agent_error() const {
  return threads_->engine().read([](const Engine& engine) { return engine.agent_error(); });
}

Result<> Syncer::wait_synced(const WorkloadId& workload, Duration timeout) {
  return threads_->engine().wait_synced(workload, timeout);
}

Result<> Syncer::drain(const WorkloadId& workload, Duration timeout) {
  remove(workload);
  return wait_synced(workload, timeout);
}

}  // namespace consul_sync
