#include "engine/in_flight.h"

#include <algorithm>
#include <utility>

#include "base/duration.h"

namespace consul_sync {
namespace {

// A healthy agent answers in a few milliseconds.
constexpr std::chrono::milliseconds slow_request{250};

}  // namespace

WorkId InFlight::add(Kind kind, RequestKeys keys, TimePoint now, ListNumber lists_begun) {
  if (entries_.empty()) busy_since_ = now;
  entries_.push_back({++last_id_, kind, std::move(keys), now, lists_begun});
  return last_id_;
}

InFlight::Entry InFlight::remove(WorkId id) {
  const auto found = std::ranges::find(entries_, id, &Entry::id);
  auto entry = std::move(entries_.at(found - entries_.begin()));
  entries_.erase(found);
  return entry;
}

std::size_t InFlight::count(Kind kind) const { return std::ranges::count(entries_, kind, &Entry::kind); }

std::size_t InFlight::count_holding(const RequestKeys& keys) const {
  return std::ranges::count_if(entries_, [&](const Entry& entry) { return share_a_key(entry.keys, keys); });
}

RequestKeys InFlight::keys_of_writes() const {
  RequestKeys keys;
  for (const auto& entry : entries_) {
    if (entry.kind == Kind::write) keys.insert(keys.end(), entry.keys.begin(), entry.keys.end());
  }
  return keys;
}

TimePoint InFlight::report_may_start_at(TimePoint due) const {
  if (entries_.empty()) return due;
  return count(Kind::report) < most_reports ? after(due, slow_request) : TimePoint::max();
}

TimePoint InFlight::list_or_write_may_start_at() const {
  if (entries_.empty()) return TimePoint::min();
  // A write that started during a list would make that list unreliable.
  if (count(Kind::list) > 0) return TimePoint::max();
  auto latest_start = busy_since_;
  for (const auto& entry : entries_) {
    if (entry.kind == Kind::write) latest_start = std::max(latest_start, entry.started_at);
  }
  return latest_start + slow_request;
}

}  // namespace consul_sync
