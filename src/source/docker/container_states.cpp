#include "source/docker/container_states.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"

namespace consul_sync::docker {
namespace {

using namespace std::chrono_literals;
using container::Container;
using source::SourceUpdate;

// No event tells of a HEALTHCHECK that keeps its result, so the result is fetched and reported this often.
constexpr Duration healthcheck_renewal = container::healthcheck_ttl / 3;
// At its stop timeout the engine kills a container, and this long is allowed for that.
constexpr Duration time_to_kill = 2s;
// Podman 4.3 sends the event of a HEALTHCHECK before it stores the result.
constexpr Duration time_to_store_result = 1s;
constexpr Duration wait_after_failure = 10s;

source::UnitId unit_of(const std::string& id, const std::string& name) {
  return fmt::format("container {} ({})", name, id.substr(0, 12));
}

/// A container that was ended by a signal has an exit code of 128 or more.
bool has_failed(const Container& container) { return container.exit_code > 0 && container.exit_code < 128; }

/// A position in the engine's reply would mean nothing to the reader, so it is left out.
std::string without_position(const hcl::Diagnostic& diagnostic) {
  return printable(diagnostic.message) + (diagnostic.hint.empty() ? "" : "; " + diagnostic.hint);
}

}  // namespace

TimePoint ContainerStates::State::stopping_until() const {
  auto until = TimePoint::min();
  for (const auto& [signal, sent_at] : signals) {
    if (signal == stop_signal || signal == SIGKILL)
      until = std::max(until, after(after(sent_at, stop_timeout), time_to_kill));
  }
  return until;
}

void ContainerStates::on_event(const ContainerEvent& event, TimePoint now, SourceUpdate& update) {
  using enum ContainerEvent::Kind;
  const auto& id = event.container;
  if (event.kind == changed || event.kind == probed) states_.try_emplace(id);
  // A container joins its network before it starts, and is of no interest until then.
  const auto known = states_.find(id);
  if (known == states_.end()) return;
  auto& state = known->second;
  if (event.kind == probed) state.result_stored_by = now + time_to_store_result;

  if (event.kind == signalled) {
    if (event.signal != 0) state.signals[event.signal] = now;
    if (now >= state.stopping_until()) return;
    withdraw(state, "has been sent its stop signal", update);
    inspections_.bring_forward(id, state.stopping_until());
  } else if (event.kind == ended && !rules_.keep_failed) {
    forget(id, update);
  } else {
    // What an event reports is more urgent than the containers of a listing.
    inspections_.bring_forward(id, TimePoint{});
  }
}

void ContainerStates::on_list(const std::vector<ListedContainer>& listed, TimePoint now) {
  std::set<std::string_view> present;
  for (const auto& container : listed) {
    present.insert(container.id);
    auto& state = states_[container.id];
    if (state.name.empty()) state.name = container.name;
    if (std::exchange(state.summary, container.summary) != container.summary)
      inspections_.bring_forward(container.id, now);
  }
  // These go first, because a new container may be waiting for the name or the ID of one that has ended.
  for (const auto& [id, state] : states_) {
    if (!present.contains(id)) inspections_.bring_forward(id, TimePoint{});
  }
}

void ContainerStates::distrust_all(TimePoint now) {
  for (const auto& [id, state] : states_) inspections_.bring_forward(id, now);
}

std::optional<std::string> ContainerStates::take_due(TimePoint now) {
  const auto due = inspections_.take(now);
  return due ? std::optional{due->key} : std::nullopt;
}

void ContainerStates::on_inspected(const Container& container, const Container* network_holder, TimePoint now,
                                   SourceUpdate& update) {
  auto& state = states_[container.id];
  state.was_tried = true;
  if (container.state == Container::State::stopped) {
    if (!rules_.keep_failed || !has_failed(container) || !state.to_keep) return forget(container.id, update);
    return keep_as_failed(state, container.exit_code, update);
  }

  // The signals that an earlier run of the container was sent do not stop this one.
  if (!state.started_at.empty() && state.started_at != container.started_at) state.signals.clear();
  state.started_at = container.started_at;
  state.stop_signal = container.stop_signal;
  state.stop_timeout = container.stop_timeout;
  if (std::exchange(state.name, container.name) != container.name)
    withdraw(state, "has been renamed", update);

  if (now < state.stopping_until()) {
    withdraw(state, "has been sent its stop signal", update);
    inspections_.bring_forward(container.id, state.stopping_until());
  } else if (container.state == Container::State::paused) {
    withdraw(state, "is paused", update);
  } else {
    declare(state, container, network_holder, update);
    if (container.healthcheck && !state.unit.empty())
      inspections_.bring_forward(container.id, now + healthcheck_renewal);
    if (now < state.result_stored_by) inspections_.bring_forward(container.id, state.result_stored_by);
  }
}

void ContainerStates::declare(State& state, const Container& container, const Container* network_holder,
                              SourceUpdate& update) const {
  auto made = container::services_of(container, network_holder, rules_.services);
  if (made.workload.services.empty() && made.omissions.empty() && made.diagnostics.all().empty())
    return withdraw(state, "has no services", update);

  state.unit = unit_of(container.id, container.name);
  auto& change = update.changed[state.unit];
  auto& declaration = change.declaration.emplace(
      source::Declaration{.omissions = std::move(made.omissions), .is_third_party = true});
  if (!made.workload.services.empty()) declaration.workloads.push_back(std::move(made.workload));
  if (made.healthcheck) declaration.reports.push_back(std::move(*made.healthcheck));
  for (const auto& diagnostic : made.diagnostics.all()) {
    if (diagnostic.severity == hcl::Severity::error) {
      change.error = {Error::Kind::invalid, without_position(diagnostic)};
    } else {
      declaration.warnings.push_back(without_position(diagnostic));
    }
  }
  if (rules_.keep_failed) state.to_keep = declaration;
}

void ContainerStates::keep_as_failed(State& state, int exit_code, SourceUpdate& update) {
  auto& declaration = update.changed[state.unit].declaration = state.to_keep;
  for (auto& report : declaration->reports) {
    report.health = Health::critical;
    report.output = fmt::format("the container has exited with status {}", exit_code);
  }
}

void ContainerStates::on_not_found(const std::string& id, SourceUpdate& update) { forget(id, update); }

void ContainerStates::on_inspection_failed(const std::string& id, const Error& error, TimePoint now,
                                           SourceUpdate& update) {
  auto& state = states_[id];
  state.was_tried = true;
  if (state.unit.empty()) state.unit = unit_of(id, state.name);
  update.changed[state.unit].error = {
      error.kind, fmt::format("cannot inspect {}: {}", printable(state.unit), error.message)};
  inspections_.put(id, now + wait_after_failure);
}

bool ContainerStates::all_tried() const {
  return std::ranges::all_of(states_, [](const auto& entry) { return entry.second.was_tried; });
}

void ContainerStates::withdraw(State& state, const std::string& reason, SourceUpdate& update) {
  if (state.unit.empty()) return;
  state.to_keep.reset();
  update.changed.erase(state.unit);
  update.stopped[std::exchange(state.unit, {})] = reason;
}

void ContainerStates::forget(const std::string& id, SourceUpdate& update) {
  inspections_.erase(id);
  if (auto entry = states_.extract(id)) withdraw(entry.mapped(), "has ended", update);
}

}  // namespace consul_sync::docker
