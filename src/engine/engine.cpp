#include "engine/engine.h"

#include <algorithm>
#include <random>
#include <utility>

#include "base/overloaded.h"
#include "engine/events.h"

namespace consul_sync {

Engine::Engine(const SyncOptions& options, Traits traits)
    : traits_(traits),
      instance_(options.instance),
      jitter_(options.seed ? *options.seed : std::random_device{}()),
      ownership_{.owner = options.owner,
                 .adopt = options.adopt,
                 .adopt_from = options.adopt_from,
                 .adopt_matching = options.adopt_matching,
                 .keep_maintenance = options.keep_maintenance,
                 .removal_of = options.removal_of},
      desired_(options.owner,
               {options.lease, options.instance, default_lease, traits.holds_external_services}),
      context_{desired_.services(), desired_.by_endpoint(), cache_.observed(), cache_.lost(), ownership_},
      lists_(options.resync_interval, jitter_),
      queue_(options.longest_removal_hold),
      target_health_(options.lease, jitter_),
      reporter_({context_, records_, roles_, in_flight_, freshness_, now_}, options.is_alive, jitter_,
                events_) {}

std::optional<Work> Engine::next_work(TimePoint now) {
  advance_to(now);
  // This is not done when a request completes. After a pause, its reply may come before a watch's.
  if (lists_.watches_are_quiet() && target_is_usable()) freshness_.watches_are_quiet(now);
  // A late heartbeat takes a healthy service out of traffic, so reports go first. The limit keeps them from
  // starving the other work.
  constexpr int most_reports_in_a_row = 8;
  if (reports_in_a_row_++ < most_reports_in_a_row) {
    if (auto report = next_report()) return report;
  }
  reports_in_a_row_ = 0;
  if (auto work = next_list_or_write()) return work;
  return next_report();
}

std::vector<Work> Engine::next_batch(TimePoint now, std::size_t most) {
  std::vector<Work> batch;
  auto first = next_work(now);
  if (!first) return batch;
  const bool of_writes = std::holds_alternative<work::Write>(first->request);
  const bool of_reports = std::holds_alternative<work::Report>(first->request);
  batch.push_back(std::move(*first));
  while (auto write = of_writes && batch.size() < most ? next_write() : std::nullopt)
    batch.push_back(std::move(*write));
  while (of_reports && batch.size() < most && reporter_.next_due() <= now_) {
    if (auto report = start_report()) batch.push_back(std::move(*report));
  }
  return batch;
}

std::optional<Work> Engine::next_list_or_write() {
  if (now_ < in_flight_.list_or_write_may_start_at()) return {};
  if (lists_.urgent_due(target_health_.retry_at()) <= now_) return start_list_part();
  if (auto write = may_write() ? next_write() : std::nullopt) return write;
  if (requested_list_due() <= now_) return start_list_part();
  return {};
}

TimePoint Engine::next_due() const {
  if (queue_.has_new_hold() || roles_.has_news()) return now_;
  const auto list_or_write_due = std::min({lists_.urgent_due(target_health_.retry_at()), requested_list_due(),
                                           may_write() ? queue_.next_due() : TimePoint::max()});
  const auto due =
      std::min({std::max(list_or_write_due, in_flight_.list_or_write_may_start_at()), report_due(),
                lists_.is_watching() ? now_ + ListFreshness::watch_confirmation_interval : TimePoint::max()});
  return std::max(due, now_);
}

void Engine::complete(const Work& work, WorkResult result, TimePoint now) {
  advance_to(now);
  const auto flight = in_flight_.remove(work.id);
  queue_.stop_awaiting_requests(now_);
  // A list that overlapped this write could not show its service, so another list follows.
  if (flight.kind == InFlight::Kind::write && flight.lists_begun != freshness_.lists_begun())
    lists_.request(Urgency::soon);
  std::visit(
      Overloaded{[&](const work::List&) { complete_list_part(std::move(result)); },
                 [&](const work::Write& write) { complete_write(write, result, flight); },
                 [&](const work::SetMaintenance& sent) { complete_maintenance_change(sent, result, flight); },
                 [&](const work::Report& sent) { complete_report(sent.report, result); }},
      work.request);
}

std::vector<Event> Engine::take_events() {
  std::erase_if(draining_, [&](const WorkloadId& workload) {
    const bool is_gone = records_.leaving_of(workload, 1).empty();
    if (is_gone) events_.push_back(events::drained(workload));
    return is_gone;
  });
  return std::exchange(events_, {});
}

void Engine::advance_to(TimePoint now) {
  now_ = now;
  queue_.advance_to(now);
  reporter_.advance();
  cache_.expire_lost_health(now);
  apply_role_results();
  if (freshness_.has_list() && !restored_due_at_) restored_due_at_ = now + std::chrono::seconds{10};
  if (restored_due_at_ && now >= *restored_due_at_) remind_of_restored();
}

Work Engine::hand_out(InFlight::Kind kind, work::Request request, RequestKeys keys) {
  return {in_flight_.add(kind, std::move(keys), now_, freshness_.lists_begun()), std::move(request)};
}

// A failed list is never taken for an empty one: nothing is written until the target can be listed again.
bool Engine::target_is_usable() const { return freshness_.has_list() && !target_health_.is_failing(); }

const Registration& Engine::subject_of(const ServiceId& id) const {
  const auto& record = records_.at(id);
  return record.is_leaving() ? record.last_declared() : desired_.services().at(id);
}

Step Engine::step_of(const ServiceId& id) const {
  const auto& service = subject_of(id).service;
  auto history = records_.at(id).history(has_token_ || !service.token.empty());
  history.roles = roles_.verdicts(service, now_);
  // Until a list has shown our registration, someone may have registered the ID at the same moment.
  history.has_rival = flaps_.has_rival(id, now_) || !records_.at(id).was_ever_confirmed();
  return next_step(id, context_, history);
}

void Engine::schedule(const ServiceId& id, TimePoint due) {
  queue_.schedule(id, records_.at(id).is_leaving() ? WorkQueue::Kind::removal : WorkQueue::Kind::write, due);
}

void Engine::target_failed(Error error) {
  // The agent may be restarting, and the parts of a list from before and after that would not fit together.
  lists_.abandon();
  cache_.abandon_list();
  target_health_.failed(std::move(error), now_);
  const auto& failures = target_health_.failures();
  events_.push_back({.kind = Event::Kind::agent_failed,
                     .message = failures.last()->message,
                     .repeats = failures.repeats()});
}

}  // namespace consul_sync
