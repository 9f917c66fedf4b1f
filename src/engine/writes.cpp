#include "engine/writes.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/duration.h"
#include "engine/events.h"
#include "model/ids.h"
#include "plan/health.h"
#include "plan/plan.h"

namespace consul_sync {
namespace {

using Request = Reconciler::Request;
using Completion = Reconciler::Completion;

constexpr Backoff after_passing_fault{std::chrono::milliseconds{250}, std::chrono::minutes{1}};
constexpr Backoff after_refusal{std::chrono::seconds{5}, std::chrono::minutes{1}};

// So that a service that is to be in maintenance is never out of it, not even for a moment.
void include_maintenance(Service& service, const MaintenanceWish& wish) {
  std::erase_if(service.checks,
                [&](const Check& check) { return check.id == maintenance_check_id(service.id); });
  if (wish.reason) service.checks.push_back(maintenance_check(service.id, *wish.reason));
}

}  // namespace

std::optional<Request> Writes::next(TimePoint now) {
  if (!books_.passes.is_connected()) return {};
  while (const auto item = books_.writes.take(now)) {
    if (auto request = write(*books_.ledger.find(item->key), item->due, now)) return request;
  }
  if (now < held_until_) return {};
  while (const auto item = books_.removals.take(now)) {
    if (auto request = remove(*books_.ledger.find(item->key), std::max(item->due, held_until_)))
      return request;
  }
  return {};
}

TimePoint Writes::next_due() const {
  if (new_hold_) return TimePoint::min();
  if (!books_.passes.is_connected()) return TimePoint::max();
  return std::min(books_.writes.next(), std::max(books_.removals.next(), held_until_));
}

void Writes::tick(TimePoint now) {
  if (const auto hold = std::exchange(new_hold_, {})) held_until_ = after(now, *hold);
}

void Writes::reconsider_removals() {
  while (!awaiting_successors_.empty()) reconsider(ServiceId{*awaiting_successors_.begin()});
}

void Writes::reconsider(const ServiceId& id) {
  const auto* entry = books_.ledger.find(id);
  if (awaiting_successors_.erase(id) > 0 && entry != nullptr && entry->leaving)
    books_.schedule(*entry, books_.passes.listed_at());
}

std::optional<Request> Writes::write(Entry& entry, TimePoint due, TimePoint now) {
  if (!has_list_for(entry, false, due)) return {};
  const auto* registered = books_.mirror.observed().find(entry.service.id);
  if (entry.maintenance && registered != nullptr && books_.ownership.owns(*registered))
    return set_maintenance(entry);

  auto action = plan_write(entry.service, books_.situation, entry.force);
  if (!action) {
    books_.settle(entry, entry.is_written() ? entry.progress : Entry::Progress::listed, now);
    books_.resume_reports(entry, now, false);
    return {};
  }
  if (!has_list_for(entry, needs_fresh_list(*action), due)) return {};
  if (const auto* conflict = std::get_if<Conflict>(&*action)) {
    // Nothing but a new list can change this, and each pass looks again.
    entry.progress = Entry::Progress::declared;
    books_.restarts.forget(entry.service.id);
    books_.fail_service(entry,
                        explain_write("register", entry.service, {Error::Kind::conflict, conflict->reason}));
    return {};
  }
  if (auto* first = std::get_if<Register>(&*action); first != nullptr && entry.maintenance) {
    include_maintenance(first->service, *entry.maintenance);
  }
  return perform(entry, std::move(*action));
}

std::optional<Request> Writes::remove(Entry& entry, TimePoint due) {
  const auto id = entry.service.id;
  // Anyone can have taken a chosen ID over since we last looked.
  const bool chosen = !is_hashed(parent_of_sidecar(id).value_or(id));
  if (!has_list_for(entry, chosen, due)) return {};
  auto action = books_.situation.is_wanted(id) ? std::nullopt : removal_of(entry);
  if (!action) {
    books_.forget(id);
    return {};
  }
  const auto* registered = books_.mirror.observed().find(id);
  if (const auto* successor = registered != nullptr ? unregistered_successor_of(*registered) : nullptr) {
    if (successor->failures.last())
      books_.fail_service(entry, awaiting_successor(*registered, successor->service.id));
    awaiting_successors_.insert(id);
    return {};
  }
  // If the removal fails, the lease takes the service out all the same.
  books_.reports.drop(lease_check_id(id));
  return perform(entry, std::move(*action));
}

std::optional<Action> Writes::removal_of(const Entry& entry) const {
  const auto& observed = books_.mirror.observed();
  const auto& id = entry.service.id;
  const auto with_token = [&](Service service) {
    if (!entry.service.token.empty()) service.token = entry.service.token;
    return service;
  };
  if (const auto* registered = observed.find(id)) {
    if (!books_.ownership.owns(*registered)) return {};
    auto action = plan_removal(with_token(*registered), observed);
    if (auto* removal = std::get_if<Remove>(&action)) removal->register_first = entry.has_old_token;
    return action;
  }
  // The catalog would take a twin's entry for this one's.
  if (!observed.case_twins_of(id).empty()) return {};
  const auto* lost = books_.mirror.lost().find(id);
  if (lost != nullptr && books_.ownership.owns(*lost) && is_addressable(id.str())) {
    return Remove{.service = with_token(*lost), .register_first = true};
  }
  // A token that has been revoked lists nothing, so absence proves nothing. Asking is safe: whatever a token
  // may remove, it would have listed.
  if (!entry.service.token.empty()) return Remove{.service = entry.service};
  return {};
}

bool Writes::has_list_for(const Entry& entry, bool must_be_fresh, TimePoint due) {
  auto& passes = books_.passes;
  const bool fresh = passes.listed_after(entry.passes_at_change) && passes.listed_at() >= due;
  if (passes.listed_after(entry.passes_at_failure) && (fresh || !must_be_fresh)) return true;
  // Retries can share a list.
  if (entry.failures.last()) {
    passes.hint();
  } else {
    passes.demand();
  }
  return false;
}

// An old list will do, unless the write takes an ID that could be someone else's, or carries health over.
bool Writes::needs_fresh_list(const Action& action) const {
  if (std::holds_alternative<Conflict>(action)) return true;
  const auto* update = std::get_if<Update>(&action);
  if (update != nullptr && (!update->stale_checks.empty() || !update->resets.empty())) return true;
  const auto& service = service_of(action);
  if (!replaced_by(service, books_.situation).empty()) return true;

  const auto& observed = books_.mirror.observed();
  // If the agent has lost the service, this write would bring it back out of maintenance.
  if (observed.find_check(maintenance_check_id(service.id)) != nullptr) return true;
  return std::ranges::any_of(with_sidecar(service), [&](const Service* part) {
    const auto* registered = observed.find(part->id);
    if (!is_hashed(service.id) && (registered == nullptr || !books_.ownership.owns(*registered))) return true;
    return std::ranges::any_of(part->checks, [&](const Check& check) {
      const auto* held = observed.find_check(check.id);
      return !is_hashed(check.id) && (held == nullptr || held->service != part->id);
    });
  });
}

const Entry* Writes::unregistered_successor_of(const Service& leaving) const {
  const auto& observed = books_.mirror.observed();
  const auto parent_id = parent_of_sidecar(leaving.id);
  const auto* parent =
      parent_id && !books_.situation.is_wanted(*parent_id) ? observed.find(*parent_id) : nullptr;
  for (const auto* candidate : books_.ledger.declared_at_endpoint_of(parent != nullptr ? *parent : leaving)) {
    const auto* registered = observed.find(candidate->service.id);
    if (registered == nullptr || !books_.ownership.owns(*registered)) return candidate;
  }
  return nullptr;
}

Request Writes::set_maintenance(const Entry& entry) {
  const Service service{.name = entry.service.name, .id = entry.service.id, .token = entry.service.token};
  return [this, service, wish = *entry.maintenance](Agent& agent) -> Completion {
    return [this, service, wish,
            result = agent.set_maintenance(service.id, wish.reason, service.token)](TimePoint now) {
      auto& done = *books_.ledger.find(service.id);
      const bool still_wanted = done.maintenance == wish;
      if (!result) {
        return failed(done, explain_write("set maintenance mode on", service, result.error()), still_wanted,
                      now);
      }
      books_.passes.write_succeeded();
      if (wish.reason) {
        books_.mirror.put_check(service.id, maintenance_check(service.id, *wish.reason));
      } else {
        books_.mirror.erase_check(maintenance_check_id(service.id));
      }
      books_.outbox.push_back(events::maintenance_set(done, wish));
      if (!still_wanted) return;
      done.maintenance.reset();
      books_.schedule(done, now);
    };
  };
}

Request Writes::perform(const Entry& entry, Action action) {
  return [this, task = std::make_shared<const Action>(std::move(action)), revision = entry.revision,
          node = books_.mirror.observed().node()](Agent& agent) -> Completion {
    return [this, task, revision, result = execute(agent, *task, node)](TimePoint now) {
      auto& done = *books_.ledger.find(service_of(*task).id);
      const bool still_wanted = done.revision == revision;
      const bool is_update = std::holds_alternative<Update>(*task);
      if (!result) {
        // A list cannot show whether a check that kept its ID took its new settings.
        done.force |= is_update && may_have_taken_effect(result.error());
        if (std::holds_alternative<Remove>(*task) && may_have_taken_effect(result.error()))
          rewrite_harmed_by(done.service.id, now);
        return failed(done, result.error(), still_wanted, now);
      }
      books_.passes.write_succeeded();
      if (is_update || std::holds_alternative<Register>(*task))
        return written(done, *task, still_wanted, now);
      removed(done, service_of(*task), *result, still_wanted, now);
    };
  };
}

void Writes::written(Entry& entry, const Action& action, bool still_wanted, TimePoint now) {
  for (const auto& replaced : replaced_by(service_of(action), books_.situation)) reconsider(replaced);
  if (const auto* update = std::get_if<Update>(&action)) {
    books_.mirror.wrote(update->service, update->resets, update->stale_checks);
  } else {
    books_.mirror.wrote(service_of(action), std::get<Register>(action).resets, {});
  }
  books_.outbox.push_back(events::written(entry, action));
  if (!still_wanted) return;
  entry.force = false;
  entry.has_old_token = false;
  books_.settle(entry, Entry::Progress::written, now);
  books_.resume_reports(entry, now, true);
}

void Writes::removed(Entry& entry, const Service& registered, Outcome outcome, bool still_wanted,
                     TimePoint now) {
  books_.outbox.push_back(events::removed(entry, registered, outcome));
  if (outcome == Outcome::evicting) {
    books_.mirror.put_check(registered.id, eviction_check(registered.id));
  } else {
    books_.mirror.erase(registered.id);
  }
  rewrite_harmed_by(registered.id, now);
  if (still_wanted) books_.forget(registered.id);
}

void Writes::rewrite_harmed_by(const ServiceId& removed_id, TimePoint now) {
  const auto rewrite = [&](const ServiceId& id) {
    const auto* holder = books_.ledger.holder_of(id);
    if (holder == nullptr) return;
    auto& harmed = *books_.ledger.find(holder->service.id);
    harmed.rewrite();
    books_.schedule(harmed, now);
  };
  // The catalog drops every spelling of the ID, the agent may drop its sidecar, and it may be wanted again.
  for (const auto* twin : books_.mirror.observed().case_twins_of(removed_id)) rewrite(twin->id);
  rewrite(sidecar_id(removed_id));
  rewrite(removed_id);
}

void Writes::failed(Entry& entry, const Error& error, bool still_wanted, TimePoint now) {
  // The sidecar may have been dropped while the write that makes it was under way.
  for (auto* touched : {&entry, books_.ledger.find(sidecar_id(entry.service.id))}) {
    if (touched != nullptr) touched->passes_at_failure = books_.passes.begun();
  }
  books_.passes.hint();
  if (books_.passes.blames_agent(entry.service.id, error)) books_.fail_agent(error, now);
  // An agent that is away is no fault of the service's, and the pass that finds it back takes the service up.
  if (!still_wanted || error.kind == Error::Kind::unreachable) return;
  books_.fail_service(entry, error);
  const auto& backoff = error.retry_can_help() ? after_passing_fault : after_refusal;
  books_.schedule(entry, now + backoff.wait(entry.failures.earlier(), books_.jitter));
}

}  // namespace consul_sync
