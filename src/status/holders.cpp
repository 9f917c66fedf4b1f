#include "status/holders.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "model/describe.h"
#include "model/marks.h"
#include "plan/ownership.h"

namespace consul_sync::status {

std::vector<Owner> possible_holders(const Desired& desired, const Observed& agent) {
  std::set<std::string_view> names;
  for (const auto& [id, registration] : desired) names.insert(registration.service.name);
  std::set<Owner> owners;
  for (const auto& [id, service] : agent.services()) {
    const auto owner = marks::owner_of(service);
    if (owner && (desired.contains(id) || names.contains(service.name))) owners.insert(*owner);
  }
  return {owners.begin(), owners.end()};
}

std::vector<std::string> names_in(const Observed& agent, const std::optional<Owner>& owner) {
  std::vector<std::string> names;
  for (const auto& [id, service] : agent.services()) {
    if (!is_held_by(service, owner)) continue;
    names.push_back(service.name);
    if (!container_of(service).empty()) names.emplace_back(container_of(service));
  }
  return names;
}

std::size_t count_held(const Desired& desired, const Owner& owner, const Observed& agent) {
  return std::ranges::count_if(desired, [&](const auto& declared) {
    const auto* registered = agent.find(declared.first);
    return registered != nullptr && is_held_by(*registered, owner);
  });
}

}  // namespace consul_sync::status
