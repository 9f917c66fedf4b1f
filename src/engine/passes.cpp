#include "engine/passes.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "engine/events.h"
#include "model/ids.h"
#include "plan/plan.h"
#include "target/agent/observe.h"

namespace consul_sync {
namespace {

constexpr Backoff while_contested{std::chrono::seconds{1}, std::chrono::minutes{1}};

bool reaps_itself(const Service& service) {
  return std::ranges::any_of(service.checks, [&](const Check& check) {
    return check.deregister_critical_after > Duration::zero() && check.id != lease_check_id(service.id);
  });
}

// Something that is merely missing was deleted. Only a write leaves something else in its place.
bool was_overwritten(const Action& repair) {
  const auto* update = std::get_if<Update>(&repair);
  if (update == nullptr) return false;
  return update->declaration_changed || std::ranges::any_of(update->changes, [](const FieldChange& change) {
           return change.kind == FieldChange::Kind::value;
         });
}

}  // namespace

Reconciler::Request Passes::begin(TimePoint now) {
  books_.passes.begin(now);
  books_.mirror.begin_list();
  tokens_left_ = books_.ledger.tokens();
  std::ranges::reverse(tokens_left_);
  return read_with({});
}

Reconciler::Request Passes::resume() {
  auto token = std::move(tokens_left_.back());
  tokens_left_.pop_back();
  return read_with(std::move(token));
}

Reconciler::Request Passes::read_with(Secret token) {
  return [this, as = std::move(token)](Agent& agent) -> Reconciler::Completion {
    return [this, part = std::make_shared<Result<Lists>>(read_lists(agent, as))](TimePoint now) {
      if (!*part) return books_.fail_agent(part->error(), now);
      books_.mirror.add_to_list(std::move(**part));
      if (tokens_left_.empty()) complete(now);
    };
  };
}

void Passes::complete(TimePoint now) {
  const auto last_sight =
      books_.passes.is_watching() ? now : std::max(books_.passes.listed_at(), watched_until_);
  const auto before = books_.mirror.finish_list([this](const Service& seen) {
    // Until the desired state is whole, any service of ours may yet be declared.
    return books_.ownership.owns(seen) &&
           (!restored_ || books_.situation.is_wanted(seen.id) || books_.ledger.find(seen.id) != nullptr);
  });
  if (const auto ended = books_.passes.succeeded(now, books_.mirror.observed().size())) recover(*ended, now);
  contests_.forget_old(now);
  books_.reports.drop_if([&](const auto& report) { return books_.subject_of(report) == nullptr; });

  for (auto& [id, entry] : books_.ledger.entries()) {
    if (entry.leaving) {
      if (!books_.removals.contains(id)) books_.schedule(entry, books_.passes.listed_at());
      continue;
    }
    // In that long a check can have failed, unseen by us, and had its service reaped.
    if (now - last_sight >= shortest_reap_delay && reaps_itself(entry.service))
      books_.mirror.distrust_lost(id);
    survey(entry, now);
    note_health(entry, before);
  }
  collect_leftovers(books_.passes.listed_at());

  for (const auto& verdict : books_.restarts.review(books_.mirror.observed(), books_.passes.listed_at())) {
    if (const auto* entry = books_.ledger.holder_of(verdict.check.service)) {
      books_.outbox.push_back(events::restart_requested(*entry, verdict));
    }
  }
}

void Passes::recover(const Error& ended, TimePoint now) {
  books_.outbox.push_back({.kind = Event::Kind::agent_recovered, .message = "the agent answers again"});
  for (const auto& [id, entry] : books_.ledger.entries()) {
    books_.restarts.await_probe(id, now);
    // It has probably restarted, so what it refused before is worth another try.
    if (ended.kind == Error::Kind::unreachable && entry.failures.last())
      books_.schedule(entry, books_.passes.listed_at());
  }
}

void Passes::survey(Entry& entry, TimePoint now) {
  const auto action = plan_write(entry.service, books_.situation, entry.force);
  if (!action) {
    if (!entry.is_written() && entry.failures.last()) books_.outbox.push_back(events::found_whole(entry));
    books_.settle(entry, Entry::Progress::listed, now);
  } else if (entry.is_written() && !std::holds_alternative<Conflict>(*action)) {
    note_drift(entry, *action, now);
  } else if (!books_.writes.contains(entry.service.id)) {
    books_.schedule(entry, books_.passes.listed_at());
  }
  books_.resume_reports(entry, now, false);
}

void Passes::note_drift(Entry& entry, const Action& repair, TimePoint now) {
  const bool suspicious = entry.progress == Entry::Progress::written || was_overwritten(repair);
  entry.progress = Entry::Progress::drifted;
  books_.restarts.await_probe(entry.service.id, now);
  if (suspicious) return schedule_unless_contested(entry, books_.passes.listed_at());
  books_.schedule(entry, books_.passes.listed_at());
}

void Passes::note_health(const Entry& entry, const Observed& before) {
  const auto& observed = books_.mirror.observed();
  const auto* registered = observed.find(entry.service.id);
  if (registered == nullptr || !books_.ownership.owns(*registered)) return;
  for (const auto& check : observed.checks_of(entry.service.id)) {
    const auto* earlier = before.find_check(check.id);
    if (earlier != nullptr && earlier->health != check.health)
      books_.outbox.push_back(events::health_changed(entry, check));
  }
}

void Passes::collect_leftovers(TimePoint now) {
  if (!restored_ || books_.ledger.has_unknown_workload()) return;
  const auto& observed = books_.mirror.observed();
  for (const auto& [id, registered] : observed.services()) {
    if (books_.ledger.find(id) != nullptr || !books_.ownership.owns(registered) ||
        books_.situation.is_wanted(id))
      continue;
    if (observed.find_check(eviction_check_id(id)) != nullptr) continue;
    schedule_unless_contested(books_.ledger.add_leftover(registered), now);
  }
}

void Passes::schedule_unless_contested(Entry& entry, TimePoint now) {
  const auto earlier_rounds = contests_.strike(entry.service.id, now);
  if (!earlier_rounds) return books_.schedule(entry, now);
  books_.fail_service(entry, events::contested(entry, books_.options.owner), Event::Kind::contested);
  books_.outbox.back().repeats = *earlier_rounds;
  books_.schedule(entry, now + while_contested.wait(*earlier_rounds, books_.jitter));
}

void Passes::set_watching(const Result<>& watching, TimePoint now) {
  if (books_.passes.is_watching()) watched_until_ = now;
  books_.passes.set_watching(watching.has_value());
  if (watching) {
    books_.passes.retry_now();
    if (watch_failures_.end())
      books_.outbox.push_back({.kind = Event::Kind::watch_recovered, .message = "watching for drift again"});
    return;
  }
  // An agent that is away is reported by the pass that finds it so.
  auto error = watching.error();
  if (error.kind == Error::Kind::unreachable) return;
  // Both mean a missing rule, which is worth one line.
  if (error.kind == Error::Kind::not_found) error.kind = Error::Kind::denied;
  watch_failures_.add(error);
  if (watch_failures_.earlier_of_this_kind() > 0) return;
  books_.outbox.push_back(
      {.kind = Event::Kind::watch_failed,
       .message = "cannot watch for drift, so only the periodic pass will find it: " + error.message});
}

}  // namespace consul_sync
