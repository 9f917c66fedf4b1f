#include "engine/restart_watch.h"

#include <algorithm>

#include "base/duration.h"

namespace consul_sync {
namespace {

using namespace std::chrono_literals;

// The lower bound keeps us from listing without pause. The upper one keeps the products below from
// overflowing.
Duration probe_interval(const Check& check) {
  const auto* ttl = std::get_if<TtlProbe>(&check.probe);
  return std::clamp<Duration>(ttl != nullptr ? ttl->ttl : check.interval, 1s, 24h);
}

constexpr int highest_limit = 10000;

}  // namespace

void RestartWatch::track(const Service& service, TimePoint now) {
  const auto before = services_.extract(service.id);
  for (const auto& check : service.checks) {
    if (check.restart.limit == 0) continue;
    Tracked tracked{.grace_until = after(now, check.restart.grace)};
    if (before && before.mapped().contains(check.id)) tracked = before.mapped().at(check.id);
    tracked.policy = check.restart;
    tracked.interval = probe_interval(check);
    tracked.probe_time = tracked.interval + std::min<Duration>(check.timeout, 1h);
    services_[service.id][check.id] = tracked;
  }
}

void RestartWatch::await_probe(const ServiceId& service, TimePoint now) {
  const auto found = services_.find(service);
  if (found == services_.end()) return;
  for (auto& [id, tracked] : found->second) {
    tracked.grace_until = std::max(tracked.grace_until, now + tracked.probe_time);
    tracked.deadline.reset();
  }
}

std::vector<RestartWatch::Restart> RestartWatch::review(const Observed& listed, TimePoint listed_at) {
  std::vector<Restart> restarts;
  for (auto& [service, checks] : services_) {
    for (auto& [id, tracked] : checks) {
      const auto* state = listed.find_check(id);
      if (restart_is_due(tracked, state, listed_at)) restarts.push_back({*state, tracked.policy.limit});
    }
  }
  return restarts;
}

bool RestartWatch::restart_is_due(Tracked& tracked, const CheckState* state, TimePoint now) {
  tracked.reviewed_at = now;
  const auto worst_allowed = tracked.policy.ignore_warnings ? Health::warning : Health::passing;
  if (now < tracked.grace_until || state == nullptr || state->health <= worst_allowed) {
    tracked.deadline.reset();
    return false;
  }
  // This is the first failure, so the limit is reached `limit - 1` probes later.
  if (!tracked.deadline)
    tracked.deadline = now + tracked.interval * (std::min(tracked.policy.limit, highest_limit) - 1);
  if (now < *tracked.deadline) return false;
  tracked.deadline.reset();
  tracked.grace_until = after(now, std::max(tracked.policy.grace, tracked.probe_time));
  return true;
}

TimePoint RestartWatch::next_due(bool watching) const {
  auto due = TimePoint::max();
  for (const auto& [service, checks] : services_) {
    for (const auto& [id, tracked] : checks) {
      if (tracked.reviewed_at < tracked.grace_until) {
        due = std::min(due, tracked.grace_until);
        continue;
      }
      due = std::min(due, tracked.deadline.value_or(TimePoint::max()));
      if (!watching) due = std::min(due, tracked.reviewed_at + tracked.interval);
    }
  }
  return due;
}

}  // namespace consul_sync
