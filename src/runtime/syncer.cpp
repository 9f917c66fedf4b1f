#include "consul_sync/syncer.h"

#include <limits>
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
class Syncer::State final : public TargetListener {
 public:
  explicit State(SyncOptions options) : options_(std::move(options)), dispatcher_(options_) {
    if (options_.queue_events) inbox_.emplace();
  }

  void start(std::unique_ptr<Target> target) {
    auto& followed = *target;
    const auto post_event = [this](Event event) { post(std::move(event)); };
    engine_.emplace(std::move(target), options_, post_event);
    probes_.emplace(*engine_, post_event, options_.run_scripts);
    follower_ = followed.follow(*this, options_);
    engine_->start();
  }

  void stop() {
    engine_->stop();
    engine_->change([](Engine& engine) { engine.remind_of_restored(); });
    follower_.reset();
    probes_->stop();
    dispatcher_.stop();
  }

  std::optional<EventInbox>& inbox() { return inbox_; }
  EngineThreads& engine() { return *engine_; }
  ProbeThread& probes() { return *probes_; }

  std::optional<WriterStatus> writer() {
    return engine_->read([&](const Engine& engine) {
      auto status = writer_;
      if (status) engine.add_disputes_to(*status);
      return status;
    });
  }

  NodeName node() override {
    return engine_->read([](const Engine& engine) { return engine.node(); });
  }
  void resync() override {
    engine_->change([](Engine& engine) { engine.resync(); });
  }
  void watch_fired() override {
    engine_->change([](Engine& engine) { engine.watch_fired(); });
  }
  void set_watching(const Result<>& watching) override {
    engine_->change([&](Engine& engine) { engine.set_watching(watching); });
  }
  void set_writer(WriterStatus status, const std::optional<std::string>& session) override {
    engine_->change([&](Engine& engine) {
      engine.set_writer(session);
      writer_ = std::move(status);
    });
  }
  Fitness fitness() override {
    return engine_->read([&](const Engine& engine) {
      const auto ask = [&] { return Result<bool>{!options_.is_alive || options_.is_alive()}; };
      return Fitness{catching("is_alive", ask).value_or(false), engine.desired().is_complete()};
    });
  }
  WriterNote note_as_writer(const StandbyReport& standby) override {
    return engine_->change(
        [&](Engine& engine) { return engine.note_as_writer(standby, TimePoint::clock::now()); });
  }
  StandbyNote note_as_standby(const std::optional<WriterNote>& writer) override {
    return engine_->change(
        [&](Engine& engine) { return engine.note_as_standby(writer, TimePoint::clock::now()); });
  }
  void post(Event event) override {
    count(event.kind);
    if (inbox_) inbox_->post(event);
    dispatcher_.post(std::move(event));
  }

  /// Returns the parts of a snapshot that come from the events.
  metrics::Snapshot counted() {
    const std::scoped_lock lock{counted_mutex_};
    return counted_;
  }

 private:
  void count(Event::Kind kind) {
    const std::scoped_lock lock{counted_mutex_};
    ++counted_.events[kind];
    if (kind == Event::Kind::watch_failed) counted_.watching = false;
    if (kind == Event::Kind::watch_recovered) counted_.watching = true;
  }

  SyncOptions options_;
  std::mutex counted_mutex_;
  metrics::Snapshot counted_{.watching = options_.watch};
  Dispatcher dispatcher_;
  std::optional<EventInbox> inbox_;
  std::optional<EngineThreads> engine_;
  std::optional<ProbeThread> probes_;
  std::optional<WriterStatus> writer_;  // The engine's lock guards it.
  std::unique_ptr<Follower> follower_;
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
  return state_->probes().set(std::move(workload), std::move(script_environment));
}

void Syncer::remove(const WorkloadId& workload) {
  state_->probes().redeclare(workload, [&](Engine& engine) { engine.remove(workload); });
}

void Syncer::remove_now(const WorkloadId& workload) {
  state_->probes().redeclare(workload, [&](Engine& engine) { engine.remove_now(workload); });
}

Result<> Syncer::begin_drain(const WorkloadId& workload) {
  Result<> known;
  state_->probes().redeclare(workload, [&](Engine& engine) { known = engine.begin_drain(workload); });
  return known;
}

Result<> Syncer::restarted(const WorkloadId& workload, const std::string& task) {
  return state_->probes().restarted(workload, task);
}

void Syncer::restored() {
  state_->engine().change([](Engine& engine) { engine.restored(); });
}

void Syncer::reserve_sources(std::set<std::string> sources) {
  state_->engine().change([&](Engine& engine) { engine.reserve_sources(std::move(sources)); });
}

void Syncer::hold_removals(Duration duration) {
  state_->engine().change([&](Engine& engine) { engine.hold_removals(duration); });
}

Result<> Syncer::promote(const WorkloadId& workload) {
  return state_->engine().change([&](Engine& engine) { return engine.promote(workload); });
}

Result<> Syncer::update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                            std::string output) {
  return state_->engine().change(
      [&](Engine& engine) { return engine.update_ttl(workload, check, health, std::move(output)); });
}

Result<> Syncer::update_role(const WorkloadId& workload, const std::string& service, const std::string& role,
                             bool succeeded, const std::string& output) {
  return state_->probes().update_role(workload, service, role, succeeded, output);
}

Result<> Syncer::enable_maintenance(const WorkloadId& workload, std::string reason) {
  return state_->engine().change(
      [&](Engine& engine) { return engine.enable_maintenance(workload, std::move(reason)); });
}

Result<> Syncer::disable_maintenance(const WorkloadId& workload) {
  return state_->engine().change([&](Engine& engine) { return engine.disable_maintenance(workload); });
}

void Syncer::resync() {
  state_->engine().change([](Engine& engine) { engine.resync(); });
}

std::vector<ServiceStatus> Syncer::status() const {
  return state_->engine().read([](const Engine& engine) { return engine.status(); });
}

std::vector<ServiceStatus> Syncer::status(const WorkloadId& workload) const {
  return state_->engine().read([&](const Engine& engine) { return engine.status(workload); });
}

std::vector<Service> Syncer::services(const WorkloadId& workload) const {
  return state_->engine().read([&](const Engine& engine) { return engine.services(workload); });
}

std::optional<Error> Syncer::agent_error() const {
  return state_->engine().read([](const Engine& engine) { return engine.agent_error(); });
}

std::optional<WriterStatus> Syncer::writer() const { return state_->writer(); }

Result<> Syncer::wait_synced(const WorkloadId& workload, Duration timeout) {
  return state_->engine().wait_synced(workload, timeout);
}

Result<> Syncer::drain(const WorkloadId& workload, Duration timeout) {
  remove_now(workload);
  return wait_synced(workload, timeout);
}

int Syncer::event_descriptor() const { return state_->inbox() ? state_->inbox()->descriptor() : -1; }

std::vector<Event> Syncer::take_events() {
  if (!state_->inbox()) return {};
  return state_->inbox()->take(std::numeric_limits<std::size_t>::max());
}

std::string Syncer::prometheus_text() const {
  const auto statuses = status();
  auto snapshot = state_->counted();
  snapshot.services = statuses;
  snapshot.agent_error = agent_error();
  snapshot.election = writer();
  return metrics::text_of(snapshot);
}

}  // namespace consul_sync
