#include "engine/books.h"

#include <algorithm>
#include <random>
#include <utility>

#include "base/duration.h"
#include "engine/events.h"
#include "model/ids.h"

namespace consul_sync {

Books::Books(SyncOptions given)
    : options(std::move(given)),
      ownership{options.owner, options.adopt, options.adopt_from},
      jitter(options.seed ? *options.seed : std::random_device{}()),
      ledger(options.owner, options.lease),
      situation{mirror.observed(), mirror.lost(), ownership,
                [this](const ServiceId& id) { return ledger.holder_of(id) != nullptr; }},
      passes(options, jitter),
      reports(jitter) {}

void Books::schedule(const Entry& entry, TimePoint due) {
  (entry.leaving ? writes : removals).erase(entry.service.id);
  (entry.leaving ? removals : writes).put(entry.service.id, due);
}

void Books::settle(Entry& entry, Entry::Progress progress, TimePoint now) {
  if (!entry.is_written()) restarts.track(entry.service, now);
  entry.progress = progress;
  entry.ever_listed |= progress == Entry::Progress::listed;
  if (entry.maintenance) {
    if (!writes.contains(entry.service.id)) schedule(entry, now);
  } else {
    entry.failures.end();
    writes.erase(entry.service.id);
  }
}

void Books::resume_reports(const Entry& entry, TimePoint now, bool just_written) {
  for (const auto* part : with_sidecar(entry.service)) {
    for (const auto& check : part->checks) {
      const auto* state = mirror.observed().find_check(check.id);
      if (state == nullptr) continue;
      if (options.lease == Duration::zero() || check.id != lease_check_id(part->id)) {
        reports.resume(check.id, now);
        continue;
      }
      // A lease that an earlier run left may be about to lapse. One that is beating keeps its rhythm.
      const bool safe = state->health == Health::passing && (just_written || reports.is_queued(check.id));
      reports.keep_lease(part->id, options.lease,
                         safe ? after(now, TtlReports::beat_interval(options.lease)) : now);
    }
  }
}

const Entry* Books::subject_of(const TtlReports::Report& report) {
  const auto* entry = ledger.holder_of(report.service);
  if (report.is_lease) return entry != nullptr ? entry : ledger.find(report.service);
  if (entry == nullptr) return nullptr;
  const auto& checks =
      entry->service.id == report.service ? entry->service.checks : entry->service.sidecar->checks;
  return std::ranges::find(checks, report.check, &Check::id) != checks.end() ? entry : nullptr;
}

void Books::fail_service(Entry& entry, Error error, Event::Kind kind) {
  entry.failures.add(std::move(error));
  outbox.push_back(events::about(entry, kind, entry.failures.last()->message, entry.failures.repeats()));
}

void Books::fail_agent(Error error, TimePoint now) {
  passes.failed(now, std::move(error));
  outbox.push_back({.kind = Event::Kind::agent_failed,
                    .message = passes.failures().last()->message,
                    .repeats = passes.failures().repeats()});
}

void Books::forget(const ServiceId& id) {
  removals.erase(id);
  ledger.forget(id);
}

}  // namespace consul_sync
