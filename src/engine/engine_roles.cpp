// The part of the engine that takes the results of roles' probes.

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "engine/engine.h"
#include "engine/events.h"
#include "model/roles.h"

namespace consul_sync {

Result<> Engine::update_role(const WorkloadId& workload, const std::string& service, const std::string& role,
                             bool succeeded, const std::string& output) {
  const auto& ids = desired_.ids_of(workload);
  if (ids.contains(service) && roles_.add_result(service, role, succeeded, output)) return {};
  bool found = false;
  for (const auto& id : ids) {
    if (desired_.services().at(id).service.name == service)
      found |= roles_.add_result(id, role, succeeded, output);
  }
  if (found) return {};
  return fail(Error::Kind::not_found,
              fmt::format("workload {} declares no service {} with the role {}", in_quotes(workload.str()),
                          in_quotes(service), in_quotes(role)));
}

void Engine::apply_role_results() {
  for (const auto& change : roles_.advance_to(now_)) {
    events_.push_back(events::role_changed(subject_of(change.service), change));
    records_.at(change.service).roles_changed(freshness_.lists_begun());
    // The write goes before any other that is waiting.
    schedule(change.service, TimePoint::min());
  }
}

/// A role must not outlive its prober. So the lease is left to lapse while results are overdue, and while the
/// agent has a role that the last result does not support, as when its withdrawal keeps failing.
bool Engine::roles_allow_renewal(const ServiceId& id) {
  if (!roles_.is_stalled(id, now_)) {
    if (const auto* registered = context_.find_ours(id)) {
      if (!roles_.supports_roles_of(*registered)) return false;
      if (records_.at(id).is_written() || freshness_.is_usable({key_of(id)}, now_)) return true;
    }
    // A failed write or an unanswered registration may have granted any role, and only a list can show which.
    return std::ranges::all_of(roles_.status(id, nullptr, now_),
                               [](const RoleStatus& role) { return role.probe_succeeded != false; });
  }
  if (roles_.is_first_warning_of_stall(id)) events_.push_back(events::roles_stalled(subject_of(id)));
  return false;
}

std::string Engine::role_results_of(const ServiceId& id) const {
  std::string lines;
  for (const auto& role : roles_.status(id, nullptr, now_)) {
    if (!role.probe_succeeded) continue;
    lines +=
        role_result_line(role.name, fmt::format("{}{}{}{}", *role.probe_succeeded ? "succeeded" : "failed",
                                                role.flapping ? ", and is flapping" : "",
                                                role.output.empty() ? "" : ": ", role.output));
  }
  return lines;
}

}  // namespace consul_sync
