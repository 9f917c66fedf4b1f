#include "engine/reap_watch.h"

#include <algorithm>

#include "base/duration.h"
#include "model/body.h"
#include "model/ids.h"
#include "model/registration.h"

namespace consul_sync {
namespace {

bool can_reap(const Check& check) { return check.deregister_critical_after > Duration::zero(); }

bool is_critical(const Check& check, const Observed& observed) {
  const auto* listed = observed.find_check(check.id);
  return listed != nullptr && listed->health == Health::critical;
}

}  // namespace

void ReapWatch::observe(const Service& declared, const Observed& observed, TimePoint now) {
  if (std::ranges::none_of(declared.checks, can_reap)) return;
  const auto is_counting = [&](const Check& check) {
    return can_reap(check) && is_critical(check, observed);
  };
  auto& safe_at = safe_at_.try_emplace(declared.id, now).first->second;
  if (std::ranges::none_of(declared.checks, is_counting)) safe_at = now;
}

bool ReapWatch::explains_loss(const Service& declared, const Observed& before, TimePoint now) const {
  const auto safe_at = safe_at_.find(declared.id);
  if (safe_at == safe_at_.end()) return false;
  return std::ranges::any_of(declared.checks, [&](const Check& check) {
    if (!can_reap(check)) return false;
    const auto reaped_at =
        after(safe_at->second, std::max<Duration>(check.deregister_critical_after, shortest_reap_delay));
    if (is_critical(check, before)) return now >= reaped_at;
    // A lease lapses unseen while this process is stopped.
    return check.id == lease_check_id(declared.id) &&
           now >= after(reaped_at, ttl_of(check).value_or(Duration{}));
  });
}

}  // namespace consul_sync
