#include "sim/intent.h"

#include <algorithm>

#include "agent/admission.h"
#include "model/ids.h"
#include "model/marks.h"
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

Workload to_workload(const std::string& id, const std::vector<ServiceSpec>& services) {
  Workload workload{.id = id};
  workload.services.reserve(services.size());
  for (const auto& spec : services) workload.services.push_back(to_service(spec));
  return workload;
}

const Intent::Wish* Intent::wanted(const ServiceId& id) const {
  const auto found = wishes_.find(id);
  return found != wishes_.end() && found->second.wanted ? &found->second : nullptr;
}

Moment Intent::last_change(const ServiceId& id) const {
  const auto found = wishes_.find(id);
  return found == wishes_.end() ? 0 : found->second.changed;
}

bool Intent::owns(const Service& registered) const {
  return marks::value_of(registered, marks::owner_key) == owner_;
}

bool Intent::admits(const std::string& workload, const std::vector<ServiceSpec>& services) const {
  for (const auto& [other, its_services] : workloads_) {
    if (other != workload &&
        std::ranges::find_first_of(services, its_services, share_a_chosen_id) != services.end()) {
      return false;
    }
  }
  return validate(to_workload(workload, services)).empty();
}

void Intent::declare(const std::string& workload, const std::vector<ServiceSpec>& services, Moment now) {
  std::vector<const Wish*> kept;
  const auto want = [&](const ServiceId& id, const ServiceSpec& spec, bool is_sidecar) {
    auto& wish = wishes_[id];
    if (!wish.wanted || wish.spec != spec)
      wish = {spec, workload, is_sidecar, true, wish.wanted ? wish.since : now, now};
    kept.push_back(&wish);
  };
  for (auto spec : services) {
    // The task only goes into a hashed ID, so otherwise its edit is none.
    if (!spec.id.empty()) spec.task.clear();
    const auto id =
        spec.id.empty() ? hashed_id(owner_, workload, {.name = spec.name, .task = spec.task}) : spec.id;
    want(id, spec, false);
    if (spec.sidecar) want(sidecar_id_of(id), spec, true);
  }
  for (auto& [id, wish] : wishes_) {
    if (!wish.wanted || wish.workload != workload || std::ranges::count(kept, &wish) > 0) continue;
    wish.wanted = false;
    wish.since = wish.changed = now;
  }
  if (services.empty()) {
    workloads_.erase(workload);
  } else {
    workloads_[workload] = services;
  }
}

}  // namespace consul_sync::mocks
