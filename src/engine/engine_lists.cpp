// The part of the engine that lists the target, and finds in the list what needs doing.

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "engine/engine.h"
#include "engine/events.h"
#include "model/marks.h"

namespace consul_sync {
namespace {

constexpr Backoff while_flapping{std::chrono::seconds{1}, std::chrono::minutes{1}};

/// Whether someone has written over the service. A part that is only missing may have been lost or deleted.
bool was_overwritten(const Action& repair) {
  const auto* update = std::get_if<Update>(&repair);
  if (update == nullptr) return false;
  return update->declaration_changed ||
         std::ranges::count(update->changes, FieldChange::Kind::value, &FieldChange::kind) > 0;
}

}  // namespace

void Engine::resync() {
  takeover_.release();
  lists_.request(Urgency::soon);
}

void Engine::set_watching(const Result<>& watching) {
  lists_.set_watching(watching.has_value());
  if (watching) {
    target_health_.retry_at_once();
    if (watch_failures_.end())
      events_.push_back({.kind = Event::Kind::watch_recovered, .message = "watching for drift again"});
    return;
  }
  auto error = watching.error();
  // The next list reports an agent that cannot be reached.
  if (error.kind == Error::Kind::unreachable) return;
  // Treat not-found as denied, to log the missing ACL rule once.
  if (error.kind == Error::Kind::not_found) error.kind = Error::Kind::denied;
  watch_failures_.add(error);
  if (watch_failures_.earlier_of_this_kind() > 0) return;
  events_.push_back(
      {.kind = Event::Kind::watch_failed,
       .message = "cannot watch for drift, so only the periodic pass will find it: " + error.message});
}

TimePoint Engine::requested_list_due() const {
  return target_is_usable() ? lists_.requested_due(restarts_.next_due(lists_.is_watching()))
                            : TimePoint::max();
}

Work Engine::start_list_part() {
  if (!lists_.is_under_way()) {
    auto tokens = tokens_of(desired_.services());
    for (const auto& [id, record] : records_) {
      if (record.is_leaving()) add_tokens(tokens, record.last_declared().service);
    }
    lists_.begin(now_, std::move(tokens));
    freshness_.list_began(now_, in_flight_.keys_of_writes());
    cache_.begin_list();
  }
  return hand_out(InFlight::Kind::list, work::List{lists_.take_next_part()}, {});
}

void Engine::complete_list_part(WorkResult result) {
  // Another request has failed meanwhile, and the list was abandoned.
  if (!lists_.is_under_way()) return;
  if (!result) return target_failed(std::move(result.error()));
  has_token_ = result->listing.services_keep_their_token;
  cache_.add_to_list(std::move(result->listing));
  if (!lists_.has_next_part()) finish_list();
}

void Engine::finish_list() {
  const auto before = replace_cached_list();
  const auto listed_at = freshness_.listed_at();
  lists_.finish(now_, cache_.observed());
  if (cache_.needs_another_list()) lists_.request(Urgency::before_writes);
  if (const auto ended = target_health_.list_succeeded(now_)) target_recovered(*ended);
  if (duty_ != Duty::writer) review_as_standby();
  flaps_.forget_old(now_);
  for (const auto& id : reporter_.list_ended()) records_.at(id).update_in_doubt();

  for (auto& [id, record] : records_) {
    if (freshness_.was_being_written(id)) continue;
    if (!record.is_leaving()) {
      const auto& declared = desired_.services().at(id);
      review(declared, record, before);
      report_health_changes(declared, before);
    } else if (!queue_.contains(id)) {
      schedule(id, listed_at);
    }
  }
  collect_leftovers(listed_at);
  repeat_removals(listed_at);

  for (const auto& restart : restarts_.review(cache_.observed(), listed_at)) {
    if (const auto* holder = find_holder(desired_.services(), restart.check.service))
      events_.push_back(events::restart_requested(*holder, restart));
  }
}

/// Returns the checks that were cached before.
Observed Engine::replace_cached_list() {
  TargetCache::ListRules rules{.lost_health_expires_at = freshness_.health_expires_at(),
                               .cached_health_has_expired = now_ >= freshness_.health_expires_at()};
  // Until the desired state is complete, any service of ours may yet be declared.
  rules.worth_remembering = [this, complete = desired_.is_complete()](const Service& seen) {
    return ownership_.owns(seen) &&
           (!complete || records_.find(seen.id) != nullptr || context_.is_wanted(seen.id) ||
            unregistered_successor_of(seen, context_) != nullptr);
  };
  const bool is_first = !freshness_.has_list();
  freshness_.list_finished(now_);
  // If we wrote a service during the list, the cached copy is kept, unless the list shows that the service is
  // not ours. Our write cannot have caused that.
  if (freshness_.overlapped_writes()) {
    rules.is_unreliable = [this](const Service& listed) {
      return freshness_.was_itself_being_written(listed.id) && ownership_.owns(listed);
    };
  }
  auto before = cache_.finish_list(rules);

  if (is_first && !instance_.empty()) {
    ownership_.started_at = marks::start_of_instance(instance_);
    ownership_.known_instances.insert(instance_);
    for (const auto& [id, service] : cache_.observed().services())
      ownership_.known_instances.emplace(marks::value_of(service, marks::instance_key));
  }
  return before;
}

void Engine::target_recovered(const Error& ended) {
  events_.push_back(
      {.kind = Event::Kind::agent_recovered, .message = fmt::format("the {} answers again", traits_.name)});
  if (ended.kind == Error::Kind::unreachable) reaps_.forget_all();
  for (const auto& [id, record] : records_) {
    restarts_.await_probe(id, now_);
    // The agent has probably restarted, so what it refused before is worth another try.
    if (ended.kind == Error::Kind::unreachable && record.failures().last())
      schedule(id, freshness_.listed_at());
  }
}

/// Compares one declared service with the new list.
void Engine::review(const Registration& declared, ServiceRecord& record, const Observed& before) {
  const auto& id = declared.service.id;
  const auto step = step_of(id);
  const auto* action = std::get_if<Action>(&step);
  if (action == nullptr) {
    if (!record.is_written() && record.failures().last())
      events_.push_back(events::found_as_declared(declared, traits_));
    return mark_synced(id, {});
  }
  if (const auto* update = std::get_if<Update>(action)) {
    if (update->only_reaping_changes) record.maintenance_mode_noticed();
    const auto& listed = *cache_.observed().find(id);
    if (marks::same_declaration(listed, declared.service) && !ownership_.is_of_later_instance(listed))
      record.partly_written();
  } else if (cache_.lost().find(id) != nullptr) {
    record.lost();
  }
  if (record.is_written() && !std::holds_alternative<Conflict>(*action)) {
    const bool may_be_flapping = record.state() == ServiceRecord::State::written || was_overwritten(*action);
    record.drifted(reaps_.explains_loss(declared.service, before, now_));
    reaps_.forget(id);
    restarts_.await_probe(id, now_);
    may_be_flapping ? schedule_unless_flapping(id, freshness_.listed_at())
                    : schedule(id, freshness_.listed_at());
  } else if (!queue_.contains(id)) {
    schedule(id, freshness_.listed_at());
  }
  reporter_.resume(declared.service, {});
}

void Engine::report_health_changes(const Registration& declared, const Observed& before) {
  if (context_.find_ours(declared.service.id) == nullptr) return;
  for (const auto& check : cache_.observed().checks_of(declared.service.id)) {
    const auto* earlier = before.find_check(check.id);
    if (earlier != nullptr && earlier->health != check.health)
      events_.push_back(events::health_changed(declared, check));
  }
}

void Engine::collect_leftovers(TimePoint due) {
  if (!desired_.is_complete()) return;
  const auto& observed = cache_.observed();
  for (const auto& id : find_leftovers(context_)) {
    if (records_.find(id) != nullptr || is_being_evicted(id, observed)) continue;
    // The list that found the leftover is fresh enough for its removal.
    records_.drop({{}, {.name = observed.find(id)->name, .id = id}}, ListNumber{}, now_);
    schedule_unless_flapping(id, due);
  }
}

void Engine::repeat_removals(TimePoint due) {
  const auto has_ended = [this](const ServiceId& id) { return records_.find(id) == nullptr; };
  for (const auto& service : removals_.take_in_doubt(now_, has_ended)) {
    if (context_.is_wanted(service.id) || cache_.observed().find(service.id) != nullptr) continue;
    records_.drop({{}, {.name = service.name, .id = service.id}}, ListNumber{}, now_).removal_in_doubt();
    cache_.record_loss(service);
    schedule(service.id, due);
  }
}

void Engine::schedule_unless_flapping(const ServiceId& id, TimePoint due) {
  const auto earlier_flaps = flaps_.undone(id, due);
  if (!earlier_flaps) return schedule(id, due);
  auto& record = records_.at(id);
  const auto error = events::flapping(subject_of(id), record, ownership_.owner, traits_);
  record.failed(error);
  events_.push_back(events::failure(subject_of(id), Event::Kind::contested, error, *earlier_flaps));
  schedule(id, due + while_flapping.wait(*earlier_flaps, jitter_));
}

}  // namespace consul_sync
