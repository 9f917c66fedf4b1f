// The part of the engine that registers, updates and removes services.

#include <algorithm>
#include <utility>

#include "engine/engine.h"
#include "engine/events.h"
#include "model/ids.h"
#include "plan/fresh_list.h"
#include "plan/maintenance.h"
#include "plan/own_checks.h"
#include "target/errors.h"

namespace consul_sync {
namespace {

constexpr Backoff after_temporary_failure{std::chrono::milliseconds{250}, std::chrono::minutes{1}};
constexpr Backoff after_refusal{std::chrono::seconds{5}, std::chrono::minutes{1}};

/// Registers the service in the requested mode, so that it is not out of maintenance even for a moment.
void include_maintenance(Service& service, const MaintenanceChange& change) {
  std::erase_if(service.checks,
                [&](const Check& check) { return check.id == maintenance_check_id(service.id); });
  if (change.reason) service.checks.push_back(maintenance_check(service.id, *change.reason));
}

bool moves_in_maintenance(const Service& sent, const Observed& observed) {
  const auto* registered = observed.find(sent.id);
  return registered != nullptr && !same_endpoint(*registered, sent) &&
         find_maintenance(sent.id, observed) != nullptr;
}

}  // namespace

bool Engine::may_write() const {
  return target_is_usable() && in_flight_.count(InFlight::Kind::write) < InFlight::most_writes;
}

std::optional<Work> Engine::next_write() {
  while (const auto item = queue_.take(now_)) {
    if (auto write = start_step(item->key, item->due)) return write;
  }
  return {};
}

/// Takes the next step of a service that is due. Returns nothing if the step needs no request, or must wait.
std::optional<Work> Engine::start_step(const ServiceId& id, TimePoint due) {
  const auto& record = records_.at(id);
  if (duty_ != Duty::writer) {
    // Each list schedules the service again, until the writer has done what it needs.
    if (record.is_leaving() && context_.find_ours(id) == nullptr) forget(id);
    return {};
  }
  if (record.is_leaving() && record.may_be_held() && queue_.delay_if_held(id, record.leaving_since(), now_))
    return {};
  if (record.maintenance() && context_.find_ours(id) != nullptr) return start_maintenance_change(id);

  auto step = step_of(id);
  auto keys = keys_of(id, step, cache_.observed());
  // A removal relies on the cache being right about the successors too, but does not hold up their writes.
  auto relied_on = keys;
  if (const auto* action = std::get_if<Action>(&step); action != nullptr && is_removal(*action)) {
    for (const auto* successor : successors_of(service_of(*action), context_))
      relied_on.push_back(key_of(successor->id));
  }
  // A list that overlapped our write may lack a service that the agent has.
  const bool may_be_registered = cache_.observed().find(id) == nullptr && freshness_.was_being_written(id);
  const bool needs_list = may_be_registered || needs_fresh_list(id, step, context_, record.has_stopped());
  if (!is_ready(id, relied_on, needs_list ? std::optional{due} : std::nullopt)) return {};

  if (auto* action = std::get_if<Action>(&step))
    return is_held_back(id, *action) ? std::nullopt : start_action(id, std::move(*action), std::move(keys));
  if (const auto* wait = std::get_if<AwaitSuccessor>(&step)) {
    if (records_.at(wait->successor).failures().last()) service_failed(id, explain(*wait));
    queue_.await_successor(id, wait->successor);
  } else if (record.is_leaving()) {
    records_.remember_stop(id);
    forget(id);
  } else if (!record.is_written()) {
    mark_synced(id, {});
  }
  return {};
}

std::optional<Work> Engine::start_maintenance_change(const ServiceId& id) {
  RequestKeys keys{key_of(id)};
  if (!is_ready(id, keys, {})) return {};
  const auto& service = subject_of(id).service;
  return hand_out(InFlight::Kind::write,
                  work::SetMaintenance{{.name = service.name, .id = id, .token = service.token},
                                       *records_.at(id).maintenance()},
                  std::move(keys));
}

std::optional<Work> Engine::start_action(const ServiceId& id, Action action, RequestKeys keys) {
  auto& record = records_.at(id);
  if (const auto* conflict = std::get_if<Conflict>(&action)) {
    // Only a new list can end a conflict, and each list looks at the service again.
    record.found_in_conflict();
    restarts_.forget(id);
    service_failed(id, explain(*conflict));
    return {};
  }
  if (auto* registration = std::get_if<Register>(&action); registration != nullptr && record.maintenance())
    include_maintenance(registration->service, *record.maintenance());
  if (const auto* update = std::get_if<Update>(&action);
      update != nullptr && update->declaration_changed && !record.was_ever_confirmed())
    flaps_.overwritten_by_us(id, now_);
  if (const auto* removal = std::get_if<Remove>(&action)) {
    if (has_token_ && removal->service.token.empty()) removals_.add(removal->service, now_);
    // A case twin is registered again with the token that listed it, which may not be its own.
    for (const auto& twin : removal->case_twins) {
      if (records_.find(twin.service.id) != nullptr) records_.at(twin.service.id).token_replaced();
    }
  }
  reporter_.write_started(action);
  return hand_out(InFlight::Kind::write, work::Write{std::move(action), record.revision()}, std::move(keys));
}

/// Whether a step with these keys may start. If `fresh_since` is set, it needs a list that began no earlier.
/// A step that may not start is taken up again when the request in its way completes, or by the next list.
bool Engine::is_ready(const ServiceId& id, const RequestKeys& keys, std::optional<TimePoint> fresh_since) {
  const auto& record = records_.at(id);
  if (in_flight_.count_holding(keys) > 0) {
    queue_.await_requests(id, record.is_leaving() ? WorkQueue::Kind::removal : WorkQueue::Kind::write);
    return false;
  }
  if (freshness_.is_usable(keys, now_) &&
      (!fresh_since || freshness_.is_fresh(keys, record.lists_at_change(), *fresh_since)))
    return true;
  // A retry is in no hurry, so it can share a list with others.
  lists_.request(record.failures().last() ? Urgency::soon : Urgency::now);
  return false;
}

void Engine::complete_write(const work::Write& write, const WorkResult& result,
                            const InFlight::Entry& flight) {
  const auto& action = write.action;
  const auto& id = service_of(action).id;
  auto& record = records_.at(id);
  const bool still_wanted = record.revision() == write.revision;
  if (!result) {
    allow_for_partial_write(action, result.error(), still_wanted);
    return write_failed(id, result.error(), still_wanted, flight.keys);
  }

  target_health_.write_succeeded();
  // The health that was sent must not count as being as recent as a list that has not shown it.
  const bool list_missed_it =
      flight.lists_begun != freshness_.lists_begun() && cache_.observed().find(id) == nullptr;
  cache_.record(action, result->outcome);
  if (list_missed_it) cache_.distrust_health_of(service_of(action));
  reporter_.write_succeeded(id);
  if (is_removal(action)) {
    if (result->outcome != Outcome::unneeded)
      events_.push_back(events::removed(subject_of(id), action, result->outcome));
    rewrite_affected_by_removal(id);
    if (still_wanted) forget(id);
    return;
  }
  events_.push_back(events::written(subject_of(id), record, action, traits_));
  queue_.successor_registered(id, freshness_.listed_at());
  if (!still_wanted) return;
  mark_synced(id, flight.started_at);
  if (!std::holds_alternative<Register>(action) || subject_of(id).service.roles.empty()) return;
  // Only a list lets a later change of the roles leave the checks out.
  lists_.request(Urgency::soon);
  const auto is_granted = [](const auto& verdict) { return verdict.second; };
  if (std::ranges::any_of(roles_.verdicts(subject_of(id).service, now_), is_granted)) write_roles(id);
}

/// A write that has failed may have changed something all the same.
void Engine::allow_for_partial_write(const Action& action, const Error& error, bool still_wanted) {
  const auto& id = service_of(action).id;
  auto& record = records_.at(id);
  if (may_have_taken_effect(error)) {
    // The agent undoes a new service that it fails to register, but someone may just have taken the ID.
    const bool may_be_half_applied =
        std::holds_alternative<Update>(action) ||
        (std::holds_alternative<Register>(action) && error.kind == Error::Kind::agent_fault);
    if (may_be_half_applied) record.update_in_doubt();
    if (is_removal(action)) rewrite_affected_by_removal(id);
  }
  // The removal of a check comes last, so the registration may have succeeded whatever the error.
  const auto* update = std::get_if<Update>(&action);
  if (still_wanted && update != nullptr && (!update->stale_checks.empty() || !update->resets.empty()))
    record.partly_written();
  // A removal that is denied to the service's own token registers the service with the connection's.
  if (is_removal(action) && !service_of(action).token.empty()) record.token_replaced();
  // A service that replaces this one must take its mode over, and is recognised by the address. Whatever
  // the error, an earlier request of the write may have changed that address.
  if (moves_in_maintenance(service_of(action), cache_.observed())) {
    cache_.record_possible_move(service_of(action));
    lists_.request(Urgency::before_writes);
  }
}

void Engine::complete_maintenance_change(const work::SetMaintenance& sent, const WorkResult& result,
                                         const InFlight::Entry& flight) {
  const auto& id = sent.service.id;
  auto& record = records_.at(id);
  const bool still_wanted = record.maintenance() == sent.change;
  if (!result) return write_failed(id, result.error(), still_wanted, flight.keys);

  target_health_.write_succeeded();
  cache_.record_maintenance(id, sent.change.reason);
  events_.push_back(events::maintenance_changed(subject_of(id), sent.change));
  if (!still_wanted) return;
  // If someone else has taken the ID meanwhile, the change must go with our next registration.
  const bool is_taken = cache_.observed().find(id) != nullptr && context_.find_ours(id) == nullptr;
  if (!is_taken) record.maintenance_changed();
  // An edit of the service may be waiting behind this change.
  schedule(id, now_);
}

/// The agent has the service as declared: the write that began at `written_at` made it so, or else a list
/// shows it.
void Engine::mark_synced(const ServiceId& id, std::optional<TimePoint> written_at) {
  auto& record = records_.at(id);
  const auto& service = desired_.services().at(id).service;
  if (!record.is_written()) restarts_.track(service, now_);
  written_at ? record.written() : record.confirmed();
  reaps_.observe(service, cache_.observed(), now_);
  if (!record.maintenance()) {
    queue_.erase(id);
  } else if (!queue_.contains(id)) {
    schedule(id, now_);
  }
  reporter_.resume(service, written_at);
}

void Engine::rewrite_affected_by_removal(const ServiceId& removed) {
  for (const auto& id : affected_by_removal(removed, context_)) {
    records_.at(id).needs_rewrite();
    schedule(id, now_);
  }
}

void Engine::write_failed(const ServiceId& id, const Error& error, bool still_wanted,
                          const RequestKeys& keys) {
  freshness_.write_failed(keys);
  lists_.request(Urgency::soon);
  if (target_health_.is_at_fault(id, error)) target_failed(error);
  // An unreachable agent is not the service's fault. The next successful list schedules the service again.
  if (!still_wanted || error.kind == Error::Kind::unreachable) return;
  service_failed(id, error);
  const auto& backoff = error.retry_can_help() ? after_temporary_failure : after_refusal;
  schedule(id, now_ + backoff.wait(records_.at(id).failures().earlier(), jitter_));
}

void Engine::service_failed(const ServiceId& id, const Error& error) {
  auto& record = records_.at(id);
  record.failed(error);
  events_.push_back(events::failure(subject_of(id), Event::Kind::failed, error, record.failures().repeats()));
}

void Engine::forget(const ServiceId& id) {
  queue_.erase(id);
  roles_.forget_failures(id);
  records_.forget(id);
}

}  // namespace consul_sync
