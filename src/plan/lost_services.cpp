#include "plan/lost_services.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "model/ids.h"

namespace consul_sync {

void LostServices::compare(const Observed& before, const Observed& after, const Filter& worth_keeping,
                           const std::set<CheckId>& unseen, TimePoint health_expires_at) {
  for (const auto& [id, service] : before.services()) {
    if (!worth_keeping(service) || !remember_checks(id, before, after, unseen)) continue;
    lost_.put(service);
    health_expiries_.bring_forward(id, health_expires_at);
  }
  std::vector<ServiceId> obsolete;
  std::vector<CheckId> listed_again;
  for (const auto& [id, service] : lost_.services()) {
    for (const auto& check : lost_.checks_of(id)) {
      const auto* again = after.find_check(check.id);
      if (again == nullptr) continue;
      // A check that is listed without its service stays in memory, but its health may have got worse.
      lost_.set_health(check.id, std::max(check.health, again->health), check.output);
      if (after.find(again->service) != nullptr) listed_again.push_back(check.id);
    }
    // A write whose reply was lost may have moved the service. Its old health does not apply at the new
    // address.
    const auto* listed = after.find(id);
    const bool moved = listed != nullptr && worth_keeping(*listed) && !same_destination(service, *listed);
    if (moved || !worth_keeping(service)) obsolete.push_back(id);
  }
  for (const auto& check : listed_again) lost_.erase_check(check);
  for (const auto& id : obsolete) forget(id);
}

bool LostServices::remember_checks(const ServiceId& id, const Observed& before, const Observed& after,
                                   const std::set<CheckId>& unseen) {
  const bool still_there = after.find(id) != nullptr;
  bool lost_any = !still_there;
  for (const auto& check : before.checks_of(id)) {
    if (check.id == maintenance_check_id(id) ? !still_there : after.find_check(check.id) == nullptr) {
      auto remembered = check;
      if (unseen.contains(check.id)) remembered.health = Health::critical;
      lost_.put(std::move(remembered));
      lost_any = true;
    }
  }
  // If the service is there without its maintenance check, someone has ended the maintenance on purpose.
  if (still_there && lost_.find(id) != nullptr) lost_.erase_check(maintenance_check_id(id));
  return lost_any;
}

void LostServices::expire_health(TimePoint now) {
  while (const auto expired = health_expiries_.take(now)) {
    const auto checks = lost_.checks_of(expired->key);
    for (const auto& check : std::vector(checks.begin(), checks.end()))
      lost_.set_health(check.id, Health::critical, check.output);
  }
}

void LostServices::set_maintenance(const ServiceId& id, std::optional<CheckState> check) {
  lost_.erase_check(maintenance_check_id(id));
  if (check && lost_.find(id) != nullptr) lost_.put(std::move(*check));
}

void LostServices::forget(const ServiceId& id) {
  lost_.erase(id);
  health_expiries_.erase(id);
}

}  // namespace consul_sync
