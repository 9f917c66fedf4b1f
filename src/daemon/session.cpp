#include "daemon/session.h"

#include <algorithm>
#include <utility>

#include <sys/eventfd.h>

#include "base/host_port.h"
#include "base/text.h"

namespace consul_sync::daemon {

Session::Session(std::unique_ptr<Agent> agent, Signals signals, SessionSettings settings)
    : log(std::move(settings.log)),
      signals_(std::move(signals)),
      doorbell_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)),
      denial_note_(std::move(settings.denial_note)),
      known_{.owner = settings.sync.owner,
             .ready_needs_health = settings.ready_needs_health,
             .watching = settings.sync.watch},
      syncer_(std::move(agent), hearing_events(std::move(settings.sync))),
      declarations_(syncer_, known_.owner, settings.run_scripts),
      listener_(std::move(settings.listener)) {
  log(Severity::info, "syncing as the owner " + in_quotes(known_.owner.str()) +
                          "; `consul-sync status` says whether its services get traffic");
  if (!listener_) return;
  listener_->serve([this] { return report(); });
  const auto& [host, port] = listener_->address();
  log(Severity::info, "listening on " + host_and_port(host, port));
}

Session::Wakeup Session::wait(TimePoint until, int also) {
  auto& scripts = declarations_.scripts();
  auto descriptors = scripts.descriptors();
  descriptors.insert(descriptors.end(), {signals_.descriptor(), doorbell_.get(), also});
  wait_readable(descriptors, std::min(until, scripts.next_due()));

  eventfd_t rings = 0;
  eventfd_read(doorbell_.get(), &rings);
  // In this order, a process that ends in between leaves a SIGCHLD for the next wait.
  Wakeup wakeup{.signals = signals_.take(), .processes = reap()};
  std::erase_if(wakeup.signals, [](Signal signal) { return signal.number == SIGCHLD; });
  scripts.advance(wakeup.processes, Clock::now());
  return wakeup;
}

Report Session::report() const {
  // The inputs are read first: once they are whole, the syncer has all their services.
  std::unique_lock lock{mutex_};
  auto whole = known_;
  lock.unlock();
  whole.services = syncer_.status();
  whole.agent_error = syncer_.agent_error();
  // And a drain is announced before it empties the syncer, which would otherwise look ready.
  lock.lock();
  whole.draining = known_.draining;
  return whole;
}

std::uint64_t Session::count_of(Event::Kind kind) const {
  const std::scoped_lock lock{mutex_};
  return known_.count_of(kind);
}

void Session::set_inputs(const InputHealth& inputs) {
  const std::scoped_lock lock{mutex_};
  known_.inputs = inputs;
}

void Session::set_draining() {
  const std::scoped_lock lock{mutex_};
  known_.draining = true;
}

SyncOptions Session::hearing_events(SyncOptions options) {
  options.on_event = [this](const Event& event) {
    count(event);
    note_denial(event);
  };
  return options;
}

void Session::count(const Event& event) {
  const std::scoped_lock lock{mutex_};
  ++known_.events[event.kind];
  if (event.kind == Event::Kind::watch_failed) known_.watching = false;
  if (event.kind == Event::Kind::watch_recovered) known_.watching = true;
  if (event.kind == Event::Kind::restart_requested) eventfd_write(doorbell_.get(), 1);
}

void Session::note_denial(const Event& event) {
  if (event.kind != Event::Kind::failed || event.service.empty() || denial_note_.empty()) return;
  const auto note = std::exchange(denial_note_, {});
  const auto was_denied = [](const ServiceStatus& service) {
    return service.error && service.error->kind == Error::Kind::denied;
  };
  if (std::ranges::any_of(syncer_.status(event.workload), was_denied)) log(Severity::warning, note);
}

}  // namespace consul_sync::daemon
