#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/ids.h"
#include "model/words.h"
#include "plan/plan.h"
#include "support/samples.h"

namespace consul_sync::testing {

inline Desired desired_of(std::vector<Service> services, const Owner& owner = "me") {
  return must(resolve_all({{"w", std::move(services)}}, owner));
}

inline ServiceId id_of(const Service& service) { return desired_of({service}).begin()->first; }

/// What an agent lists after these services were registered, with every check in this state.
inline Observed agent_with(std::vector<Service> services, Health health = Health::passing,
                           const Owner& owner = "me") {
  Observed observed;
  for (auto& [id, registration] : desired_of(std::move(services), owner)) {
    auto& service = registration.service;
    for (const auto& check : std::exchange(service.checks, {})) {
      observed.put(
          CheckState{check.id, id, check.name, std::string{type_of(check.probe)}, health, check.notes});
    }
    observed.put(std::move(service));
  }
  return observed;
}

inline Observed copy_of(const Observed& observed) {
  Observed copy;
  for (const auto& check : observed.checks_of({})) copy.put(check);
  for (const auto& [id, service] : observed.services()) {
    copy.put(service);
    for (const auto& check : observed.checks_of(id)) copy.put(check);
  }
  return copy;
}

inline Plan plan_for(std::vector<Service> services, const Observed& observed,
                     const PassOptions& options = {{"me"}}) {
  return plan(desired_of(std::move(services)), copy_of(observed), options);
}

/// One character an action: `+` register, `~` update, `-` remove, `x` evict, `!` conflict.
inline std::string outline(const Plan& made) {
  std::string signs;
  for (const auto& action : made.actions) signs += std::string_view{"+~-x!"}.at(action.index());
  return signs;
}

}  // namespace consul_sync::testing
