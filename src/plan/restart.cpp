#include "plan/restart.h"

#include <algorithm>
#include <variant>

#include "model/ids.h"

namespace consul_sync {
namespace {

void start_checks_critical(Service& sent, std::vector<CheckReset>& resets, const PlanContext& context) {
  // A service that the agent has never had, or that we have removed, has no health to discard.
  if (context.observed.find(sent.id) == nullptr && context.lost.find(sent.id) == nullptr) return;
  for (auto* part : with_sidecar(sent)) {
    for (auto& check : part->checks) {
      if (check.id == lease_check_id(part->id) || check.id == maintenance_check_id(part->id)) continue;
      check.initial_status = Health::critical;
      // The agent keeps the status of a check ID that it already has, whatever we send.
      const auto* held = context.observed.find_check(check.id);
      if (held != nullptr && held->service == part->id &&
          std::ranges::count(resets, check.id, &CheckReset::check) == 0)
        resets.push_back({check.id, stand_in_check_id(part->id, check.id), part->id, {}});
    }
  }
}

}  // namespace

void discard_health(Step& step, const PlanContext& context) {
  auto* action = std::get_if<Action>(&step);
  if (auto* registration = std::get_if<Register>(action))
    start_checks_critical(registration->service, registration->resets, context);
  if (auto* update = std::get_if<Update>(action))
    start_checks_critical(update->service, update->resets, context);
}

}  // namespace consul_sync
