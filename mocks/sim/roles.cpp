#include "sim/roles.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "model/ids.h"

namespace consul_sync::mocks {

void RoleResults::add(bool succeeded, int successes_needed, LogicalTime event, TimePoint now) {
  const bool is_first = unchanged_since_ == TimePoint::max();
  const bool is_overdue = !is_first && now - last_at_ >= role_result_lifetime;
  if (is_first || is_overdue || succeeded != last_succeeded()) unchanged_since_ = now;
  successes_in_a_row_ = succeeded ? successes_in_a_row_ + 1 : 0;
  if (!succeeded || is_overdue) last_lapse_ = event;
  last_at_ = now;
  if (was_earned(event) ? !succeeded : successes_in_a_row_ >= successes_needed) turns_.push_back(event);
}

bool RoleResults::was_earned(LogicalTime at) const {
  return (std::ranges::lower_bound(turns_, at) - turns_.begin()) % 2 == 1;
}

void RoleBound::supported(const RoleKey& role, TimePoint at) {
  auto& latest = supported_at_[role];
  latest = std::max(latest, at);
}

void RoleBound::request_was_delayed(const ServiceId& id, Duration delay, TimePoint now) {
  for (auto& [role, at] : supported_at_) {
    if (role.first == id) at = std::min(at + delay, now);
  }
}

void RoleBound::registered(const ServiceId& id, Duration lease) {
  auto& longest = longest_lease_[id];
  longest = std::max(longest, lease);
}

void RoleBound::agent_restarted(TimePoint now) {
  for (auto& [role, at] : supported_at_) at = now;
}

void RoleBound::time_passed(const LocalState& local, TimePoint now) {
  std::erase_if(checks_dropped_,
                [&](const ServiceId& id) { return local.find_check(lease_check_id(id)) != nullptr; });
  for (auto& [role, at] : supported_at_) {
    // Nothing limits a role whose lease an operator has removed, until a process puts the lease back.
    if (checks_dropped_.contains(role.first)) at = now;
  }
}

void RoleBound::judge(const LocalState& local, TimePoint now) {
  time_passed(local, now);
  for (const auto& [role, at] : supported_at_) {
    const auto& [id, tag] = role;
    if (now - at <= role_result_lifetime + 2 * longest_lease_[id]) continue;
    const auto* held = local.find_service(id);
    if (held != nullptr && !held->enable_tag_override && std::ranges::count(held->tags, tag) > 0 &&
        local.health_of(id) != Health::critical)
      throw Violation{fmt::format("{} was held past its bound on {}", tag, in_quotes(id.str()))};
  }
}

}  // namespace consul_sync::mocks
