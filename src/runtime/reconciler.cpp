#include "consul_sync/reconciler.h"

#include <algorithm>
#include <utility>

#include "engine/heartbeats.h"
#include "engine/passes.h"
#include "engine/statuses.h"
#include "engine/writes.h"
#include "runtime/event_log.h"

namespace consul_sync {

/// Chooses among the three kinds of work.
class Reconciler::Engine {
 public:
  explicit Engine(SyncOptions options) : books(std::move(options)) {}

  Books books;
  Passes passes{books};
  Writes writes{books};
  Heartbeats heartbeats{books};
  TimePoint last_time;  // What is declared between two calls that give the time is due from this moment.

  Result<> take_up(const Result<Ledger::Touched>& touched) {
    if (!touched) return fail(touched.error());
    if (!touched->empty()) writes.reconsider_removals();
    for (auto* entry : *touched) {
      entry->passes_at_change = books.passes.begun();
      if (entry->leaving) books.restarts.forget(entry->service.id);
      books.schedule(*entry, last_time);
    }
    return {};
  }

  /// A workload that was only ever refused may have been all that kept leftovers from being removed.
  template <class Change>
  Result<> redeclare(Change change) {
    const bool was_unsure = books.ledger.has_unknown_workload();
    auto result = take_up(change());
    if (was_unsure) passes.collect_leftovers(last_time);
    return result;
  }

  std::optional<Request> next_request(TimePoint now) {
    if (busy_) return {};
    last_time = now;
    writes.tick(now);
    books.reports.tick(now);
    auto request = choose(now);
    if (!request) return {};
    busy_ = true;
    return [this, send = std::move(*request)](Agent& agent) -> Completion {
      return [this, complete = send(agent)](TimePoint then) {
        busy_ = false;
        last_time = then;
        complete(then);
        deliver_events();
      };
    };
  }

  [[nodiscard]] TimePoint next_due() const {
    return std::min({books.passes.urgent_due(), asked_pass_due(), writes.next_due(), heartbeats.next_due()});
  }

  /// Returns whether there were any. The callback may call back, so the books must be in order.
  bool deliver_events() {
    const bool any = !books.outbox.empty();
    while (!books.outbox.empty()) {
      const auto event = std::move(books.outbox.front());
      books.outbox.pop_front();
      deliver(event, books.options);
    }
    return any;
  }

 private:
  // A late heartbeat takes a healthy service out, so heartbeats go first, though never so many as to starve
  // the other work.
  std::optional<Request> choose(TimePoint now) {
    constexpr int most_heartbeats_in_a_row = 8;
    if (heartbeats_in_a_row_++ < most_heartbeats_in_a_row) {
      if (auto request = heartbeats.next(now)) return request;
    }
    heartbeats_in_a_row_ = 0;
    if (books.passes.is_under_way()) return passes.resume();
    if (books.passes.urgent_due() <= now) return passes.begin(now);
    if (auto request = writes.next(now)) return request;
    if (asked_pass_due() <= now) return passes.begin(now);
    return heartbeats.next(now);
  }

  [[nodiscard]] TimePoint asked_pass_due() const {
    return books.passes.asked_due(books.restarts.next_due(books.passes.is_watching()));
  }

  bool busy_{};
  int heartbeats_in_a_row_{};
};

Reconciler::Reconciler(SyncOptions options) : engine_(std::make_unique<Engine>(std::move(options))) {}

Reconciler::~Reconciler() = default;

Result<> Reconciler::set(Workload workload) {
  const auto id = workload.id;
  auto result = engine_->redeclare([&] { return engine_->books.ledger.set(std::move(workload)); });
  if (!result) {
    engine_->books.outbox.push_back(
        {.kind = Event::Kind::failed, .workload = id, .message = result.error().message});
  }
  engine_->deliver_events();
  return result;
}

void Reconciler::remove(const WorkloadId& workload) {
  engine_->redeclare([&] { return engine_->books.ledger.remove(workload); });
}

void Reconciler::restored() {
  engine_->passes.restored();
  engine_->passes.collect_leftovers(engine_->last_time);
}

void Reconciler::hold_removals(Duration duration) { engine_->writes.hold_removals(duration); }

Result<> Reconciler::promote(const WorkloadId& workload) {
  return engine_->take_up(engine_->books.ledger.promote(workload));
}

Result<> Reconciler::update_ttl(const WorkloadId& workload, const std::string& check, Health health,
                                std::string output) {
  return engine_->heartbeats.report(workload, check, health, std::move(output), engine_->last_time);
}

Result<> Reconciler::enable_maintenance(const WorkloadId& workload, std::string reason) {
  return engine_->take_up(engine_->books.ledger.set_maintenance(workload, {std::move(reason)}));
}

Result<> Reconciler::disable_maintenance(const WorkloadId& workload) {
  return engine_->take_up(engine_->books.ledger.set_maintenance(workload, {}));
}

void Reconciler::resync() { engine_->books.passes.hint(); }

std::vector<ServiceStatus> Reconciler::status() const {
  std::vector<ServiceStatus> statuses;
  for (const auto& [id, entry] : engine_->books.ledger.entries())
    statuses.push_back(status_of(entry, engine_->books));
  return statuses;
}

std::vector<ServiceStatus> Reconciler::status(const WorkloadId& workload) const {
  auto& books = engine_->books;
  std::vector<ServiceStatus> statuses;
  for (const auto& id : books.ledger.ids_of(workload))
    statuses.push_back(status_of(*books.ledger.find(id), books));
  return statuses;
}

std::optional<Error> Reconciler::agent_error() const { return engine_->books.passes.failures().last(); }

void Reconciler::run_due(Agent& agent, TimePoint now) {
  while (const auto request = next_request(now)) (*request)(agent)(now);
}

TimePoint Reconciler::next_due() const { return std::max(engine_->next_due(), engine_->last_time); }

Result<> Reconciler::synced(const WorkloadId& workload) const { return is_synced(workload, engine_->books); }

NodeName Reconciler::node() const { return engine_->books.mirror.observed().node(); }

void Reconciler::token_changed() {
  auto& books = engine_->books;
  for (auto& [id, entry] : books.ledger.entries()) {
    if (!entry.service.token.empty()) continue;
    entry.has_old_token = true;
    if (!entry.leaving) entry.rewrite();
    books.schedule(entry, engine_->last_time);
  }
  // The new token may see more than the old one did.
  books.passes.list_first();
}

void Reconciler::set_watching(const Result<>& watching) {
  engine_->passes.set_watching(watching, engine_->last_time);
  engine_->deliver_events();
}

std::optional<Reconciler::Request> Reconciler::next_request(TimePoint now) {
  for (;;) {
    auto request = engine_->next_request(now);
    // A callback may have declared something.
    if (!engine_->deliver_events() || request) return request;
  }
}

}  // namespace consul_sync
