#include "plan/held_roles.h"

#include "model/ids.h"
#include "model/roles.h"

namespace consul_sync {

Service with_held_roles(const Service& declared, const RoleVerdicts& verdicts, const PlanContext& context) {
  if (lease_of(declared) == Duration::zero()) {
    auto plain = declared;
    plain.roles.clear();
    return plain;
  }
  const auto* registered = context.find_ours(declared.id);
  const auto* lease = context.observed.find_check(lease_check_id(declared.id));
  const bool may_keep = registered != nullptr && lease != nullptr && lease->health == Health::passing;
  // Someone may have taken the ID since the list, and a write that is half applied would then store a role
  // with no lease. So a new service gets its roles in a second write.
  const bool is_new = context.observed.find(declared.id) == nullptr;
  return with_roles(declared, [&](const Role& role) {
    if (is_new) return false;
    const auto verdict = verdicts.find(role.name);
    return verdict != verdicts.end() ? verdict->second : may_keep && holds_role(*registered, role.name);
  });
}

// The agent may have lost the service since the last list. So the lease and any critical check are still
// sent: without them, this write would bring the service back healthy and with no lease.
void leave_out_running_checks(Update& update, const PlanContext& context) {
  const auto lease = lease_check_id(update.service.id);
  std::erase_if(update.service.checks, [&](const Check& check) {
    const auto* running = context.observed.find_check(check.id);
    return check.id != lease && running != nullptr && running->health != Health::critical;
  });
}

}  // namespace consul_sync
