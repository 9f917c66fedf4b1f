#include "source/docker/container_states.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"
#include "model/secrets.h"
#include "source/docker/registered.h"

namespace consul_sync::docker {
namespace {

using namespace std::chrono_literals;
using container::Container;
using source::SourceUpdate;

// No event tells of a HEALTHCHECK that keeps its result, so the result is fetched and reported this often.
constexpr Duration healthcheck_renewal = container::healthcheck_ttl / 3;
// No event tells that the engine has stopped probing either, which may be all that keeps a container
// critical.
constexpr Duration renewal_while_critical = 10s;
// At its stop timeout the engine kills a container, and this long is allowed for that.
constexpr Duration time_to_kill = 2s;
// Podman 4.3 sends the event of a HEALTHCHECK before it stores the result.
constexpr Duration time_to_store_result = 1s;
// A container that restarts keeps the name of its image from other applications for this long.
constexpr Duration time_to_restart = 10s;
constexpr Duration wait_after_failure = 10s;
constexpr Duration wait_for_agent = 1s;

// These times are all past. They give the order of the inspections that are due.
constexpr TimePoint at_once{};
constexpr TimePoint after_events{1ns};
constexpr TimePoint after_listed{2ns};

constexpr auto has_been_told_to_stop = "has been sent its stop signal";

source::UnitId unit_of(const std::string& id, const std::string& name) {
  return fmt::format("container {} ({})", name, id.substr(0, 12));
}

std::string ending_with(std::optional<int> exit_code) {
  return exit_code ? fmt::format("exited with {}", *exit_code) : "has ended";
}

/// A container that was ended by a signal has an exit code of 128 or more.
bool has_failed(const Container& container) { return container.exit_code > 0 && container.exit_code < 128; }

/// A position in the engine's reply would mean nothing to the reader, so it is left out.
std::string without_position(const hcl::Diagnostic& diagnostic) {
  return printable(diagnostic.message) + (diagnostic.hint.empty() ? "" : "; " + diagnostic.hint);
}

source::Declaration declaration_with(Workload workload) {
  source::Declaration declaration{.is_third_party = true};
  for (const auto& service : workload.services) add_secrets_of(service);
  if (!workload.services.empty()) declaration.workloads.push_back(std::move(workload));
  return declaration;
}

/// A HEALTHCHECK that the engine runs again joins services that get traffic. A new check would otherwise take
/// that traffic away until its first report.
void start_healthcheck_passing(Workload& workload) {
  for (auto& service : workload.services) {
    for (auto& check : service.checks) {
      if (check.name == container::healthcheck_name) check.initial_status = Health::passing;
    }
  }
}

/// The services' own checks would pass again if another container got their port.
source::Declaration as_failed(source::Declaration declaration, int exit_code) {
  constexpr auto check_name = "Exit status";
  const auto output = "the container " + ending_with(exit_code);
  declaration.reports.clear();
  for (auto& workload : declaration.workloads) {
    for (auto& service : workload.services) {
      std::erase_if(service.checks,
                    [](const Check& check) { return check.name == container::healthcheck_name; });
      service.checks.push_back({.name = check_name, .probe = TtlProbe{container::healthcheck_ttl}});
    }
    declaration.reports.push_back({workload.id, check_name, Health::critical, output});
  }
  return declaration;
}

}  // namespace

TimePoint ContainerStates::State::stopping_until() const {
  auto until = TimePoint::min();
  for (const auto& [signal, sent_at] : signals) {
    if ((signal != 0 && signal == stop_signal) || signal == SIGKILL || hides_signals)
      until = std::max(until, after(after(sent_at, stop_timeout), time_to_kill));
  }
  return until;
}

void ContainerStates::on_event(const ContainerEvent& event, TimePoint now, SourceUpdate& update) {
  using enum ContainerEvent::Kind;
  const auto& id = event.container;
  if (event.kind == started || event.kind == changed || event.kind == probed) states_.try_emplace(id);
  // A container joins its network before it starts, and is of no interest until then.
  const auto known = states_.find(id);
  if (known == states_.end()) return;
  auto& state = known->second;
  if (event.kind == signalled) return on_signal(state, event, now, update);

  inspect_members_of(id);
  if (event.kind == removed) return forget(id, "has been removed", now, update);
  if (event.kind == started) state.start_was_seen = true;
  if (event.kind == probed) state.result_stored_by = now + time_to_store_result;
  if (event.kind == ended) {
    crash_loops_.on_exit(id, event.exit_code, now);
    if (!rules_.keep_failed && !state.is_in_crash_loop) withdraw(state, ending_with(event.exit_code), update);
  }
  state.looks_for_mesh = 0;
  inspections_.bring_forward(id, at_once);
}

void ContainerStates::on_signal(State& state, const ContainerEvent& event, TimePoint now,
                                SourceUpdate& update) {
  state.signals[event.signal] = now;
  if (now >= state.stopping_until()) return;
  withdraw(state, has_been_told_to_stop, update);
  inspections_.bring_forward(event.container, state.stopping_until());
}

void ContainerStates::inspect_members_of(const std::string& holder) {
  for (const auto& [id, state] : states_) {
    if (state.network_holder == holder) inspections_.bring_forward(id, at_once);
  }
}

void ContainerStates::on_list(const std::vector<ListedContainer>& listed, TimePoint now) {
  crash_loops_.forget_old_runs(now);
  name_claims_.forget_released(now);
  std::set<std::string_view> present;
  for (const auto& container : listed) {
    present.insert(container.id);
    auto& state = states_[container.id];
    if (state.name.empty()) state.name = container.name;
    const auto before = std::exchange(state.summary, container.summary);
    if (before == container.summary) continue;
    inspections_.bring_forward(container.id, after_events);
    if (before) inspect_members_of(container.id);
  }
  // These go first, because a new container may be waiting for the name or the ID of one that has ended.
  for (const auto& [id, state] : states_) {
    if (present.contains(id)) continue;
    inspections_.bring_forward(id, at_once);
    inspect_members_of(id);
  }
}

void ContainerStates::distrust_all() {
  for (const auto& [id, state] : states_) inspections_.bring_forward(id, after_events);
}

std::optional<std::string> ContainerStates::take_due(TimePoint now) {
  const auto due = inspections_.take(now);
  return due ? std::optional{due->key} : std::nullopt;
}

void ContainerStates::on_inspected(Container container, const Container* network_holder, TimePoint now,
                                   SourceUpdate& update) {
  auto& state = states_[container.id];
  if (container.state == Container::State::stopped) return on_stopped(state, container, now, update);

  if (!state.started_at.empty() && state.started_at != container.started_at) {
    // The signals that an earlier run of the container was sent do not stop this one.
    state.signals.clear();
    state.has_registered_services.reset();
  }
  state.started_at = container.started_at;
  state.stop_signal = container.stop_signal;
  state.stop_timeout = container.stop_timeout;
  state.hides_signals = std::ranges::count(container.labels, "signal", &container::Setting::name) > 0;
  state.network_holder = network_holder != nullptr ? network_holder->id : "";
  if (std::exchange(state.name, container.name) != container.name)
    withdraw(state, "has been renamed", update);

  const auto loop = crash_loops_.judge(container, now);
  state.is_in_crash_loop = loop.has_value();
  if (loop) {
    report_crash_loop(state, container, *loop, update);
  } else if (container.state == Container::State::restarting) {
    return on_stopped(state, container, now, update);
  } else if (now < state.stopping_until()) {
    withdraw(state, has_been_told_to_stop, update);
    inspections_.bring_forward(container.id, state.stopping_until());
  } else if (container.state == Container::State::paused) {
    withdraw(state, "is paused", update);
  } else {
    return on_running(state, container, network_holder, now, update);
  }
  state.progress = State::Progress::tried;
}

void ContainerStates::on_running(State& state, Container& container, const Container* network_holder,
                                 TimePoint now, SourceUpdate& update) {
  follow_healthcheck(state, container, now);
  auto made = container::services_of(container, network_holder, rules_.services);
  if (!refuse_shared_names(state, container, made, now)) return;
  state.progress = State::Progress::tried;
  state.served_without_healthcheck |= container.healthcheck && container.healthcheck->is_stale;
  if (state.served_without_healthcheck) start_healthcheck_passing(made.workload);
  // A task joins the routing mesh a moment after it has started or become healthy, and no event tells of
  // that.
  if (!made.mesh.id.empty() && container.mesh_ports.empty() &&
      container.networks.contains(container.ingress_network))
    inspections_.bring_forward(container.id, now + 250ms * (1 << std::min(state.looks_for_mesh++, 8)));
  auto mesh = made.diagnostics.has_errors() ? Workload{} : std::move(made.mesh);
  declare(state, container, std::move(made), now, update);
  set_mesh(state, std::move(mesh), "has no port on the routing mesh", update);

  if (container.healthcheck && !state.unit.empty())
    inspections_.bring_forward(container.id, now + healthcheck_renewal);
  if (now < state.result_stored_by) inspections_.bring_forward(container.id, state.result_stored_by);
}

void ContainerStates::on_stopped(State& state, const Container& container, TimePoint now,
                                 SourceUpdate& update) {
  const bool is_kept = rules_.keep_failed && has_failed(container);
  if (is_kept && rules_.keep_failed_earlier && state.started_at.empty() && !state.start_was_seen &&
      !state.to_keep) {
    const auto agent = rules_.read_agent();
    if (!agent) return inspections_.put(container.id, now + wait_for_agent);
    auto workload = registered_workload_of(container, rules_.services, rules_.owner, *agent);
    if (!workload.services.empty()) state.to_keep = declaration_with(std::move(workload));
  }
  if (!is_kept || !state.to_keep) return forget(container.id, ending_with(container.exit_code), now, update);

  state.progress = State::Progress::tried;
  state.unit = unit_of(container.id, container.name);
  update.changed[state.unit] = {.declaration = as_failed(*state.to_keep, container.exit_code),
                                .cause = ending_with(container.exit_code)};
  set_mesh(state, {}, ending_with(container.exit_code), update);
  inspections_.bring_forward(container.id, now + healthcheck_renewal);
}

/// A result is old after a pause or a restart of the engine too, and the engine then probes again. So a
/// result that is in use gets one more period before it counts as stale.
void ContainerStates::follow_healthcheck(State& state, Container& container, TimePoint now) {
  if (!container.healthcheck) return;
  auto& result = *container.healthcheck;
  if (!result.is_stale) {
    if (result.health != Health::passing)
      inspections_.bring_forward(container.id, now + renewal_while_critical);
    state.use_result_until = TimePoint::max();
  } else if (state.use_result_until > now) {
    state.use_result_until = std::min(*state.use_result_until, now + result.period);
    inspections_.bring_forward(container.id, *state.use_result_until);
    result.is_stale = false;
  }
}

void ContainerStates::report_crash_loop(State& state, const Container& container,
                                        const CrashLoops::Loop& loop, SourceUpdate& update) {
  if (loop.over_at != TimePoint::max()) inspections_.bring_forward(container.id, loop.over_at);
  state.to_keep.reset();
  const auto service = container::expected_service_of(container, rules_.services);
  if (!service) return withdraw(state, "keeps restarting", update);
  state.unit = unit_of(container.id, container.name);
  auto declaration = declaration_with({});
  declaration.omissions.push_back({Omission::Kind::restarting, container.name, *service, loop.description});
  update.changed[state.unit] = {.declaration = std::move(declaration), .cause = "keeps restarting"};
}

bool ContainerStates::refuse_shared_names(State& state, const Container& container,
                                          container::ContainerServices& made, TimePoint now) {
  if (!made.image_names) return true;
  for (const auto& id : name_claims_.claim(container.id, *made.image_names))
    inspections_.bring_forward(id, after_listed);
  const auto is_untried = [&](const auto& entry) {
    return entry.first != container.id && entry.second.progress == State::Progress::untried;
  };
  if (state.progress == State::Progress::untried && std::ranges::any_of(states_, is_untried)) {
    state.progress = State::Progress::postponed;
    inspections_.bring_forward(container.id, after_listed);
    return false;
  }
  if (const auto rival = name_claims_.rival_of(*made.image_names, now)) {
    made.diagnostics.add(shared_name_error(container.name, *made.image_names, rival->names, rules_.services));
    if (rival->until != TimePoint::max()) inspections_.bring_forward(container.id, rival->until);
  }
  return true;
}

void ContainerStates::declare(State& state, const Container& container, container::ContainerServices made,
                              TimePoint now, SourceUpdate& update) {
  if (made.workload.services.empty() && made.omissions.empty() && made.diagnostics.all().empty())
    return withdraw_own(state, "has no services", update);

  // A refusal leaves alone what is registered, and registers nothing.
  if (!made.diagnostics.has_errors()) {
    state.has_registered_services = !made.workload.services.empty();
  } else if (!state.has_registered_services && !made.workload.services.empty()) {
    const auto agent = rules_.read_agent();
    if (!agent) {
      state.progress = State::Progress::postponed;
      return inspections_.put(container.id, now + wait_for_agent);
    }
    state.has_registered_services = is_registered(made.workload, rules_.owner, *agent);
  }
  const bool has_services = state.has_registered_services == true;

  state.unit = unit_of(container.id, container.name);
  auto& change = update.changed[state.unit] = {.cause = state.start_was_seen ? "started" : "is running"};
  if (!has_services) change.cause = "has no services";
  auto& declaration =
      change.declaration.emplace(declaration_with(has_services ? std::move(made.workload) : Workload{}));
  declaration.omissions = std::move(made.omissions);
  if (has_services && made.healthcheck) declaration.reports.push_back(std::move(*made.healthcheck));
  for (const auto& diagnostic : made.diagnostics.all()) {
    if (diagnostic.severity == hcl::Severity::error) {
      change.error = {Error::Kind::invalid, without_position(diagnostic)};
    } else {
      declaration.warnings.push_back(without_position(diagnostic));
    }
  }
  if (rules_.keep_failed) state.to_keep = declaration;
}

/// The tasks of a Swarm service on this node share one unit, which lasts for as long as any of them serves.
void ContainerStates::set_mesh(State& state, Workload mesh, const std::string& reason, SourceUpdate& update) {
  if (mesh.services.empty()) mesh = {};
  const auto before = std::exchange(state.mesh, std::move(mesh));
  if (before == state.mesh) return;
  const auto& changed = state.mesh.services.empty() ? before : state.mesh;
  const auto unit = "Swarm service " + changed.source;
  const auto* serving = state.mesh.services.empty() ? nullptr : &state.mesh;
  for (const auto& [id, other] : states_) {
    if (serving == nullptr && other.mesh.id == changed.id) serving = &other.mesh;
  }
  if (serving != nullptr) {
    update.changed[unit] = {.declaration = declaration_with(*serving), .cause = "has a task on this node"};
  } else {
    update.changed.erase(unit);
    update.stopped[unit] = "has lost its last task on this node, which " + reason;
  }
}

void ContainerStates::on_not_found(const std::string& id, TimePoint now, SourceUpdate& update) {
  if (now < trust_absence_from_ && states_[id].progress == State::Progress::tried)
    return inspections_.put(id, trust_absence_from_);
  forget(id, "has ended", now, update);
}

void ContainerStates::on_inspection_failed(const std::string& id, const Error& error, TimePoint now,
                                           SourceUpdate& update) {
  auto& state = states_[id];
  state.progress = State::Progress::tried;
  if (state.unit.empty()) state.unit = unit_of(id, state.name);
  auto& change = update.changed[state.unit];
  change.error = {error.kind, fmt::format("cannot inspect {}: {}", printable(state.unit), error.message)};
  if (error.kind == Error::Kind::invalid) {
    change.declaration = declaration_with({});
  } else {
    inspections_.put(id, now + wait_after_failure);
  }
}

bool ContainerStates::all_tried() const {
  return std::ranges::all_of(
      states_, [](const auto& entry) { return entry.second.progress == State::Progress::tried; });
}

void ContainerStates::withdraw_own(State& state, const std::string& reason, SourceUpdate& update) {
  if (state.unit.empty()) return;
  state.served_without_healthcheck = false;
  state.to_keep.reset();
  update.changed.erase(state.unit);
  update.stopped[std::exchange(state.unit, {})] = reason;
}

void ContainerStates::withdraw(State& state, const std::string& reason, SourceUpdate& update) {
  withdraw_own(state, reason, update);
  set_mesh(state, {}, reason, update);
}

void ContainerStates::forget(const std::string& id, const std::string& reason, TimePoint now,
                             SourceUpdate& update) {
  inspections_.erase(id);
  crash_loops_.on_stopped(id, now);
  for (const auto& other : name_claims_.release(id, now + time_to_restart))
    inspections_.bring_forward(other, now + time_to_restart);
  if (auto entry = states_.extract(id)) withdraw(entry.mapped(), reason, update);
}

}  // namespace consul_sync::docker
