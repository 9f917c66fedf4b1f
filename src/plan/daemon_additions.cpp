#include "plan/daemon_additions.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "base/duration.h"
#include "model/ids.h"
#include "model/marks.h"

namespace consul_sync {
namespace {

struct Additions {
  Duration lease{};
  bool runs_scripts{};
  std::string instance;
  auto operator<=>(const Additions&) const = default;
};

Duration live_lease_of(const Service& registered, const Observed& observed) {
  const auto checks = observed.checks_of(registered.id);
  // Most services have no lease, and this test is cheaper than hashing the check's ID.
  if (std::ranges::count(checks, "ttl", &CheckState::type) == 0) return {};
  const auto* lease = observed.find_check(lease_check_id(registered.id));
  if (lease == nullptr || lease->health != Health::passing) return {};
  // Release 0.1.0 stores no length.
  return parse_duration(marks::value_of(registered, marks::lease_key)).value_or(default_lease);
}

bool has_live_scripts(const Service& registered, const Observed& observed) {
  if (marks::value_of(registered, marks::scripts_key).empty()) return false;
  return std::ranges::none_of(observed.checks_of(registered.id), [](const CheckState& check) {
    return marks::is_marked(check) && check.output.starts_with("TTL expired");
  });
}

Additions live_additions_of(const Service& registered, const Observed& observed) {
  const auto lease = live_lease_of(registered, observed);
  // A passing lease shows that the daemon is alive, whatever the script checks say.
  const bool runs_scripts = lease > Duration::zero()
                                ? !marks::value_of(registered, marks::scripts_key).empty()
                                : has_live_scripts(registered, observed);
  if (lease == Duration::zero() && !runs_scripts) return {};
  return {lease, runs_scripts, std::string{marks::value_of(registered, marks::instance_key)}};
}

}  // namespace

std::vector<ServiceId> keep_daemon_additions(Desired& desired, std::span<const Workload> workloads,
                                             const Observed& observed, const Ownership& ownership) {
  std::map<WorkloadId, std::map<Additions, std::set<ServiceId>>> held_by_daemons;
  for (const auto& [id, registration] : desired) {
    const auto* registered = observed.find(id);
    if (registered == nullptr || marks::value_of(*registered, marks::owner_key) != ownership.owner.str())
      continue;
    if (auto additions = live_additions_of(*registered, observed); additions != Additions{})
      held_by_daemons[registration.workload][std::move(additions)].insert(id);
  }

  std::vector<ServiceId> changed;
  for (const auto& workload : workloads) {
    const auto held = held_by_daemons.find(workload.id);
    if (held == held_by_daemons.end()) continue;
    for (const auto& [additions, ids] : held->second) {
      auto as_daemon = workload;
      if (additions.runs_scripts) run_scripts_locally(as_daemon);
      auto resolved = resolve(std::move(as_daemon), ownership.owner, {additions.lease, additions.instance});
      for (auto& registration : std::move(resolved).value_or(std::vector<Registration>{})) {
        const auto id = registration.service.id;
        if (!ids.contains(id) || marks::same_declaration(desired.at(id).service, registration.service))
          continue;
        desired.at(id) = std::move(registration);
        changed.push_back(id);
      }
    }
  }
  return changed;
}

}  // namespace consul_sync
