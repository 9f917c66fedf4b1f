#include "consul_sync/syncer.h"

#include <mutex>
#include <stdexcept>
#include <utility>

#include "base/catching.h"
#include "runtime/dispatcher.h"
#include "runtime/engine_threads.h"
#include "runtime/metrics.h"
#include "runtime/probe_thread.h"
#include "target/agent/agent_target.h"
#include "target/catalog/catalog_target.h"

namespace consul_sync {

/// Connects a syncer's kinds of thread: the engine's workers, those that follow the target, the probes, and
/// the one that delivers events.
///
/// Starting and stopping are apart from construction and destruction, because a callback may use the syncer
/// for as long as the threads run.
struct Syncer::State final : TargetListener {
  explicit State(SyncOptions given) : options(std::move(given)) {
    if (options.queue_events) inbox.emplace();
  }

  void start(std::unique_ptr<Target> target) {
    auto& followed = *target;
    const auto post_event = [this](Event event) { post(std::move(event)); };
    engine.emplace(std::move(target), options, post_event);
    probes.emplace(*engine, post_event, options.run_scripts);
    follower = followed.follow(*this, options);
    engine->start();
  }

  void stop() {
    engine->stop();
    engine->change()->remind_of_restored();
    follower.reset();
    probes->stop();
    dispatcher.stop();
  }

  NodeName node() override { return engine->read()->node(); }
  void resync() override { engine->change()->resync(); }
  void watch_fired() override { engine->change()->watch_fired(); }
  void set_watching(const Result<>& watching) override { engine->change()->set_watching(watching); }
  void set_writer(WriterStatus status, const std::optional<std::string>& session) override {
    engine->change()->set_writer(session, std::move(status));
  }
  Fitness fitness() override {
    const auto locked = engine->read();
    const auto ask = [&] { return Result<bool>{!options.is_alive || options.is_alive()}; };
    return {catching("is_alive", ask).value_or(false), locked->desired().is_complete()};
  }
  WriterNote note_as_writer(const StandbyReport& standby) override {
    return engine->change()->note_as_writer(standby, TimePoint::clock::now());
  }
  StandbyNote note_as_standby(const std::optional<WriterNote>& writer) override {
    return engine->change()->note_as_standby(writer, TimePoint::clock::now());
  }
  void post(Event event) override {
    {
      const std::scoped_lock lock{tally_mutex};
      tally.add(event.kind);
    }
    if (inbox) inbox->post(event);
    dispatcher.post(std::move(event));
  }

  SyncOptions options;
  std::mutex tally_mutex;
  EventTally tally{.watching = options.watch};
  Dispatcher dispatcher{options};
  std::optional<EventInbox> inbox;
  std::optional<EngineThreads> engine;
  std::optional<ProbeThread> probes;
  std::unique_ptr<Follower> follower;
};

Syncer::Syncer(std::unique_ptr<Agent> agent, SyncOptions options)
    : state_(std::make_unique<State>(std::move(options))) {
  if (!agent) throw std::invalid_argument{"a Syncer needs an Agent, such as the one that connect() returns"};
  state_->start(std::make_unique<AgentTarget>(std::move(agent)));
}

Syncer::Syncer(const CatalogConfig& catalog, SyncOptions options) {
  if (!catalog.agent.consul_namespace.empty() || !catalog.agent.partition.empty()) {
    throw std::invalid_argument{
        "external services can be synced only in the default namespace and partition"};
  }
  catalog::CatalogTarget::Settings settings{
      .ownership = {.owner = options.owner, .adopt = options.adopt, .adopt_from = options.adopt_from},
      .warn = [this](const std::string& message) {
        state_->post({.kind = Event::Kind::warning, .message = message});
      }};
  state_ = std::make_unique<State>(std::move(options));
  state_->start(
      std::make_unique<catalog::CatalogTarget>(catalog::over_http(catalog.agent), std::move(settings)));
}

Syncer::~Syncer() { state_->stop(); }

Result<> Syncer::set(Workload workload) { return set(std::move(workload), {}); }

Result<> Syncer::set(Workload workload, std::map<std::string, std::string> script_environment) {
  return state_->probes->set(std::move(workload), std::move(script_environment));
}

void Syncer::remove(const WorkloadId& workload) {
  state_->probes->redeclare(workload, [&] { state_->engine->change()->remove(workload); });
}

void Syncer::remove_now(const WorkloadId& workload) {
  state_->probes->redeclare(workload, [&] { state_->engine->change()->remove_now(workload); });
}

Result<> Syncer::begin_drain(const WorkloadId& workload) {
  Result<> known;
  state_->probes->redeclare(workload, [&] { known = state_->engine->change()->begin_drain(workload); });
  return known;
}

Result<> Syncer::restarted(const WorkloadId& workload, const std::string& task) {
  return state_->probes->restarted(workload, task);
}

void Syncer::restored() { state_->engine->change()->restored(); }

void Syncer::reserve_sources(std::set<std::string> sources) {
  state_->engine->change()->reserve_sources(std::move(sources));
}

void Syncer::hold_removals(Duration duration) { state_->engine->change()->hold_removals(duration); }

Result<> Syncer::promote(const WorkloadId& workload) { return state_->engine->change()->promote(workload); }

Result<> Syncer::update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                            std::string output) {
  return state_->engine->change()->update_ttl(workload, check, health, std::move(output));
}

Result<> Syncer::update_role(const WorkloadId& workload, const std::string& service, const std::string& role,
                             bool succeeded, const std::string& output) {
  return state_->probes->update_role(workload, service, role, succeeded, output);
}

Result<> Syncer::enable_maintenance(const WorkloadId& workload, std::string reason) {
  return state_->engine->change()->enable_maintenance(workload, std::move(reason));
}

Result<> Syncer::disable_maintenance(const WorkloadId& workload) {
  return state_->engine->change()->disable_maintenance(workload);
}

void Syncer::resync() { state_->engine->change()->resync(); }

std::vector<ServiceStatus> Syncer::status() const { return state_->engine->read()->status(); }

std::vector<ServiceStatus> Syncer::status(const WorkloadId& workload) const {
  return state_->engine->read()->status(workload);
}

std::vector<Service> Syncer::services(const WorkloadId& workload) const {
  return state_->engine->read()->services(workload);
}

std::optional<Error> Syncer::agent_error() const { return state_->engine->read()->agent_error(); }

std::optional<WriterStatus> Syncer::writer() const { return state_->engine->read()->writer(); }

Result<> Syncer::wait_synced(const WorkloadId& workload, Duration timeout) {
  return state_->engine->wait_synced(workload, timeout);
}

Result<> Syncer::drain(const WorkloadId& workload, Duration timeout) {
  remove_now(workload);
  return wait_synced(workload, timeout);
}

int Syncer::event_descriptor() const { return state_->inbox ? state_->inbox->descriptor() : -1; }

std::vector<Event> Syncer::take_events() {
  return state_->inbox ? state_->inbox->take() : std::vector<Event>{};
}

std::string Syncer::prometheus_text() const {
  const auto statuses = status();
  metrics::Snapshot snapshot{statuses, agent_error(), writer()};
  std::unique_lock lock{state_->tally_mutex};
  snapshot.events = state_->tally;
  lock.unlock();
  return metrics::text_of(snapshot);
}

}  // namespace consul_sync
