#include "consul_sync/syncer.h"

#include <utility>

#include "runtime/syncer_threads.h"

namespace consul_sync {

Syncer::Syncer(std::unique_ptr<Agent> agent, SyncOptions options)
    : Syncer(std::make_unique<SyncerThreads>(connection_to(std::move(agent)), std::move(options))) {}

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
