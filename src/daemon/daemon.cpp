#include "daemon/daemon.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/host_port.h"
#include "base/text.h"
#include "daemon/first_health.h"
#include "model/describe.h"
#include "runtime/event_log.h"

namespace consul_sync::daemon {
namespace {

// The listener's pages show what the agent last said. With this interval they show a change of health within
// 10 s, and a frozen agent, whose request times out after a further 10 s, within 20 s.
constexpr Duration resync_interval_when_listening = std::chrono::seconds{8};

// Without watches, an agent that has lost its services is noticed only by a request: a heartbeat, which is
// sent three times a lease, or else a resync.
constexpr Duration longest_time_to_notice_loss = std::chrono::seconds{5};

std::optional<Duration> resync_interval(const DaemonSettings& settings) {
  const auto& sync = settings.sync;
  auto interval = sync.resync_interval;
  const bool has_frequent_heartbeats =
      sync.lease > Duration::zero() && sync.lease / 3 <= longest_time_to_notice_loss;
  if (!interval && settings.notice_loss_soon && !has_frequent_heartbeats)
    interval = longest_time_to_notice_loss;
  if (settings.listener)
    interval = std::min(interval.value_or(Duration::max()), resync_interval_when_listening);
  return interval;
}

Syncer start_syncer(const DaemonSettings& settings, SyncOptions options) {
  if (const auto* catalog = std::get_if<CatalogConfig>(&settings.target))
    return {*catalog, std::move(options)};
  return {connect(std::get<AgentConfig>(settings.target)), std::move(options)};
}

}  // namespace

/// The parts that lead to requests to the agent. Each uses those above it.
struct Daemon::Syncing {
  Syncing(SyncOptions options, DaemonSettings& settings, source::SourceSet::OnCause on_cause)
      : syncer(start_syncer(settings, std::move(options))),
        first_health(syncer, settings.log),
        declarations(
            syncer,
            [&](Workload workload, const Environment& environment) {
              return settings.admit(workload).and_then(
                  [&] { return syncer.set(std::move(workload), environment); });
            },
            first_health),
        sources(std::move(settings.sources), declarations, settings.log, std::move(on_cause)) {}

  Syncer syncer;
  FirstHealthLog first_health;
  Declarations declarations;
  source::SourceSet sources;
};

Daemon::Daemon(Signals signals, DaemonSettings settings)
    : settings_(std::move(settings)),
      signals_(std::move(signals)),
      systemd_(settings_.systemd, settings_.log),
      state_{.owner = settings_.sync.owner,
             .ready_needs_health = settings_.ready_needs_health,
             .events = {.watching = settings_.sync.watch}} {
  log(LogLevel::info, "syncing as the owner " + in_quotes(state_.owner.str()) + "; `consul-sync status" +
                          (std::holds_alternative<CatalogConfig>(settings_.target) ? " --catalog" : "") +
                          "` says whether its services get traffic");
  const auto note_cause = [this](const WorkloadId& workload, const std::string& cause) {
    const std::scoped_lock lock{mutex_};
    causes_.note(workload, cause, Clock::now());
  };
  auto syncing = std::make_unique<Syncing>(sync_options(), settings_, note_cause);
  {
    const std::scoped_lock lock{mutex_};
    syncing_ = std::move(syncing);
  }
  poll_sources();

  listener_ = std::exchange(settings_.listener, {});
  if (!listener_) return;
  listener_->serve([this] { return report(); });
  const auto& [host, port] = listener_->address();
  log(LogLevel::info, "listening on " + host_and_port(host, port));
}

Daemon::~Daemon() {
  // Without the syncer, a report would show no service and no error, and so look ready.
  listener_.reset();
  stop_syncing();
}

SyncOptions Daemon::sync_options() {
  auto options = settings_.sync;
  options.resync_interval = resync_interval(settings_);
  options.longest_removal_hold = source::longest_removal_hold;
  options.is_alive = [this] { return liveness_.is_alive(Clock::now()); };
  options.logger = nullptr;  // `on_event` logs each event, after adding advice.
  options.on_event = [this](const Event& event) { on_event(event); };
  return options;
}

Daemon::Happenings Daemon::wait(TimePoint deadline) {
  systemd_.advance([this] { return report(); }, Clock::now());
  Wakeup next{{signals_.descriptor(), event_needs_attention_.descriptor()},
              std::min(deadline, systemd_.next_due())};
  if (!state_.draining) {
    next.add(syncing_->sources.wakeup());
    next.add({.deadline = syncing_->first_health.next_due()});
  }
  liveness_.start_waiting();
  wait_for(next);
  liveness_.start_work(Clock::now());

  event_needs_attention_.clear();
  // The signals are taken first. A process that ends after that leaves a SIGCHLD, which ends the next wait.
  Happenings happened{signals_.take(), reap()};
  std::erase_if(happened.signals, [](Signal signal) { return signal.number == SIGCHLD; });
  if (!state_.draining) {
    poll_sources();
    follow_up_events();
    syncing_->first_health.advance(Clock::now());
  }
  return happened;
}

void Daemon::poll_sources() {
  if (!syncing_->sources.poll(Clock::now())) return;
  const std::scoped_lock lock{mutex_};
  state_.inputs = syncing_->sources.health();
}

void Daemon::follow_up_events() {
  std::unique_lock lock{mutex_};
  const auto repaired = std::exchange(repaired_, {});
  const auto changed = std::exchange(changed_checks_, {});
  lock.unlock();
  for (const auto& workload : repaired) syncing_->declarations.repeat_report(workload);
  for (const auto& [workload, check] : changed) syncing_->first_health.health_changed(workload, check);
}

Syncer& Daemon::syncer() { return syncing_->syncer; }

void Daemon::reload() { syncing_->sources.reload(); }

void Daemon::resync() { syncing_->syncer.resync(); }

std::optional<Duration> Daemon::declared_shutdown_delay() const { return syncing_->sources.shutdown_delay(); }

void Daemon::remove_all(std::string reason) {
  {
    const std::scoped_lock lock{mutex_};
    state_.draining = true;
    reason_for_drain_ = std::move(reason);
  }
  unconfirmed_ = syncing_->declarations.workloads();
  // This adds the workloads that an edit dropped a moment ago, whose services have not been removed yet.
  for (const auto& service : syncing_->syncer.status()) unconfirmed_.insert(service.workload);
  syncing_->declarations.hold_removals({});
  for (const auto& workload : unconfirmed_) syncing_->declarations.remove_now(workload);
}

Result<> Daemon::confirm_removals() {
  while (!unconfirmed_.empty()) {
    // The syncer does not know the workload of a leftover, or one that it refused.
    auto gone = syncing_->syncer.wait_synced(*unconfirmed_.begin(), {});
    if (!gone && gone.error().kind != Error::Kind::not_found) return gone;
    unconfirmed_.erase(unconfirmed_.begin());
  }
  stop_syncing();
  return {};
}

void Daemon::stop_syncing() {
  std::unique_lock lock{mutex_};
  const auto stopping = std::move(syncing_);
  // The syncer's destructor waits for `on_event`, which takes the lock.
  lock.unlock();
}

Report Daemon::report() const {
  std::unique_lock lock{mutex_};
  auto report = state_;
  if (syncing_) {
    report.services = syncing_->syncer.status();
    report.agent_error = syncing_->syncer.agent_error();
    report.election = syncing_->syncer.writer();
  }
  lock.unlock();
  report.dropped_log_lines = settings_.dropped_log_lines();
  const auto advise = [&](std::optional<Error>& error) {
    if (error) error->message = settings_.with_advice(std::move(error->message), error->remedy);
  };
  advise(report.agent_error);
  for (auto& service : report.services) advise(service.error);
  return report;
}

std::uint64_t Daemon::count_of(Event::Kind kind) const {
  const std::scoped_lock lock{mutex_};
  return state_.events.of(kind);
}

/// The syncer knows only that a service is declared, or no longer is.
void Daemon::explain(Event& event) const {
  const bool is_removal = event.kind == Event::Kind::removed;
  if (event.workload.empty() || (!is_removal && event.kind != Event::Kind::registered)) return;
  const auto cause = is_removal && state_.draining ? reason_for_drain_ : causes_.of(event.workload);
  if (!cause) return;
  event.message = (is_removal ? "removed " : "registered ") +
                  describe(Service{.name = event.service_name, .id = event.service}) + ": " + *cause;
}

void Daemon::on_event(Event event) {
  event.message = settings_.with_advice(std::move(event.message), event.remedy);
  const std::scoped_lock lock{mutex_};
  explain(event);
  log_event(*settings_.sync.logger, event);

  state_.events.add(event.kind);
  if (event.kind == Event::Kind::health_changed) changed_checks_.emplace(event.workload, event.check->id);
  if (event.kind == Event::Kind::repaired) repaired_.insert(event.workload);
  if (event.kind == Event::Kind::restart_requested || event.kind == Event::Kind::repaired)
    event_needs_attention_.notify();
  if (event.kind == Event::Kind::failed && !event.service.empty()) log_denial_note(event);
  if (settings_.sync.on_event) settings_.sync.on_event(event);
}

void Daemon::log_denial_note(const Event& event) {
  if (settings_.denial_note.empty() || !syncing_) return;
  const auto note = std::exchange(settings_.denial_note, {});
  const auto was_denied = [](const ServiceStatus& service) {
    return service.error && service.error->kind == Error::Kind::denied;
  };
  if (std::ranges::any_of(syncing_->syncer.status(event.workload), was_denied)) log(LogLevel::warning, note);
}

}  // namespace consul_sync::daemon
