#include "consul_sync/reconciler.h"

#include <deque>
#include <utility>

#include "engine/engine.h"
#include "runtime/event_log.h"
#include "target/agent/agent_target.h"

namespace consul_sync {

/// The engine, limited to one request at a time, with its events delivered on the caller's thread.
struct Reconciler::State {
  explicit State(SyncOptions given) : options(std::move(given)), engine(options) {}

  /// Returns whether there were any events. The callback may call the reconciler, and so this function,
  /// again.
  bool deliver_events() {
    for (auto& event : engine.take_events()) undelivered.push_back(std::move(event));
    const bool any = !undelivered.empty();
    while (!undelivered.empty()) {
      const auto event = std::move(undelivered.front());
      undelivered.pop_front();
      deliver(event, options);
    }
    return any;
  }

  SyncOptions options;
  Engine engine;
  std::deque<Event> undelivered;
};

Reconciler::Reconciler(SyncOptions options) : state_(std::make_unique<State>(std::move(options))) {}

Reconciler::~Reconciler() = default;

Result<> Reconciler::set(Workload workload) {
  auto result = state_->engine.set(std::move(workload));
  state_->deliver_events();
  return result;
}

void Reconciler::remove(const WorkloadId& workload) { state_->engine.remove(workload); }

void Reconciler::remove_now(const WorkloadId& workload) { state_->engine.remove_now(workload); }

Result<> Reconciler::begin_drain(const WorkloadId& workload) { return state_->engine.begin_drain(workload); }

Result<> Reconciler::restarted(const WorkloadId& workload, const std::string& task) {
  return state_->engine.restarted(workload, task);
}

void Reconciler::restored() { state_->engine.restored(); }

void Reconciler::reserve_sources(std::set<std::string> sources) {
  state_->engine.reserve_sources(std::move(sources));
}

void Reconciler::hold_removals(Duration duration) { state_->engine.hold_removals(duration); }

Result<> Reconciler::promote(const WorkloadId& workload) { return state_->engine.promote(workload); }

Result<> Reconciler::update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                                std::string output) {
  return state_->engine.update_ttl(workload, check, health, std::move(output));
}

Result<> Reconciler::update_role(const WorkloadId& workload, const std::string& service,
                                 const std::string& role, bool succeeded, const std::string& output) {
  return state_->engine.update_role(workload, service, role, succeeded, output);
}

Result<> Reconciler::enable_maintenance(const WorkloadId& workload, std::string reason) {
  return state_->engine.enable_maintenance(workload, std::move(reason));
}

Result<> Reconciler::disable_maintenance(const WorkloadId& workload) {
  return state_->engine.disable_maintenance(workload);
}

void Reconciler::resync() { state_->engine.resync(); }

std::vector<ServiceStatus> Reconciler::status() const { return state_->engine.status(); }

std::vector<ServiceStatus> Reconciler::status(const WorkloadId& workload) const {
  return state_->engine.status(workload);
}

std::vector<Service> Reconciler::services(const WorkloadId& workload) const {
  return state_->engine.services(workload);
}

std::optional<Error> Reconciler::agent_error() const { return state_->engine.agent_error(); }

void Reconciler::run_due(Agent& agent, TimePoint now) {
  AgentTarget target{agent};
  for (;;) {
    const auto work = state_->engine.next_work(now);
    if (work) state_->engine.complete(*work, std::move(perform(target, {&*work, 1}).front()), now);
    // A callback may have declared something, so the engine is asked again after any event.
    if (!state_->deliver_events() && !work) return;
  }
}

TimePoint Reconciler::next_due() const { return state_->engine.next_due(); }

Result<> Reconciler::synced(const WorkloadId& workload) const { return state_->engine.synced(workload); }

}  // namespace consul_sync
