#include "sim/declarations.h"

#include <algorithm>

#include "agent/admission.h"
#include "model/ids.h"
#include "model/validate.h"

namespace consul_sync::mocks {
namespace {

bool share_a_chosen_id(const ServiceSpec& a, const ServiceSpec& b) {
  if (!a.id.empty() && lowercase(a.id) == lowercase(b.id)) return true;
  return std::ranges::any_of(a.checks, [&](const CheckSpec& check) {
    return !check.id.empty() && std::ranges::count(b.checks, check.id, &CheckSpec::id) > 0;
  });
}

}  // namespace

const DeclaredService* Declarations::wanted(const ServiceId& id) const {
  const auto found = services_.find(id);
  return found != services_.end() && found->second.wanted ? &found->second : nullptr;
}

ServiceId Declarations::id_of(const std::string& workload, const ServiceSpec& spec) const {
  return spec.id.empty() ? hashed_id(owner_, workload, {.name = spec.name, .task = spec.task}) : spec.id;
}

LogicalTime Declarations::last_change(const ServiceId& id) const {
  const auto found = services_.find(id);
  return found == services_.end() ? 0 : found->second.changed;
}

bool Declarations::is_acceptable(const std::string& workload,
                                 const std::vector<ServiceSpec>& services) const {
  for (const auto& [other, its_services] : workloads_) {
    if (other != workload &&
        std::ranges::find_first_of(services, its_services, share_a_chosen_id) != services.end()) {
      return false;
    }
  }
  return validate(to_workload(owner_, workload, services)).empty();
}

std::vector<ServiceId> Declarations::declare(const std::string& workload,
                                             const std::vector<ServiceSpec>& services, LogicalTime now) {
  std::vector<const DeclaredService*> kept;
  const auto want = [&](const ServiceId& id, const ServiceSpec& spec, bool is_sidecar) {
    auto& declared = services_[id];
    if (!declared.wanted || declared.spec != spec) {
      declared = {spec, workload, is_sidecar, true, declared.wanted ? declared.since : now, now};
    }
    kept.push_back(&declared);
  };
  for (auto spec : services) {
    // The task is used only to make a hashed ID, so with a chosen ID another task is not an edit.
    if (!spec.id.empty()) spec.task.clear();
    const auto id = id_of(workload, spec);
    want(id, spec, false);
    if (spec.sidecar) want(sidecar_id_of(id), spec, true);
  }
  std::vector<ServiceId> dropped;
  for (auto& [id, declared] : services_) {
    if (!declared.wanted || declared.workload != workload || std::ranges::count(kept, &declared) > 0)
      continue;
    declared.wanted = false;
    declared.since = declared.changed = now;
    dropped.push_back(id);
  }
  if (services.empty()) {
    workloads_.erase(workload);
  } else {
    workloads_[workload] = services;
  }
  has_roles_ = std::ranges::any_of(
      services_, [](const auto& entry) { return entry.second.wanted && !entry.second.spec.roles.empty(); });
  return dropped;
}

}  // namespace consul_sync::mocks
