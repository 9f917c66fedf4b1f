#include "source/docker/registrator_leftovers.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/scanning.h"
#include "base/text.h"
#include "config/container/services.h"
#include "model/ids.h"
#include "model/marks.h"

namespace consul_sync::docker {
namespace {

struct RegistratorId {
  std::string host;
  std::string container;
  container::Port port;
};

std::optional<RegistratorId> parse_registrator_id(const ServiceId& id) {
  using Protocol = container::Port::Protocol;
  const auto parts = split(id.str(), ':');
  const bool is_udp = parts.size() == 4 && parts[3] == "udp";
  const auto port = parts.size() == 3 || is_udp ? parse_port(parts[2]) : std::nullopt;
  if (!port) return {};
  return RegistratorId{
      std::string{parts[0]}, std::string{parts[1]}, {*port, is_udp ? Protocol::udp : Protocol::tcp}};
}

bool passes_apart_from_maintenance(const ServiceId& id, const Observed& agent) {
  return agent.find(id) != nullptr && std::ranges::all_of(agent.checks_of(id), [&](const CheckState& check) {
           return check.health == Health::passing || check.id == maintenance_check_id(id);
         });
}

/// Registrator's last release also counts a container's unpublished ports, so it may add a port to a name.
std::optional<std::string> note_of_new_name(const Service& left, const RegistratorId& old,
                                            const Observed& agent, const Owner& owner) {
  for (const auto& [id, ours] : agent.services()) {
    if (ours.name == left.name || id != container::hashed_id_of(owner, old.container, old.port, ours.name))
      continue;
    return fmt::format(
        "registrator called the service of container {0} {1}, and here it is {2}. {1} stays until the "
        "container "
        "ends; to keep that name afterwards, give the container the label SERVICE_{3}_NAME={4}",
        in_quotes(old.container), in_quotes(left.name), in_quotes(ours.name), old.port.number,
        printable(left.name));
  }
  return {};
}

}  // namespace

CleanupStep next_cleanup_step(const Observed& agent, const CleanupScope& scope) {
  CleanupStep step;
  for (const auto& [id, service] : agent.services()) {
    const auto old = marks::owner_of(service) ? std::nullopt : parse_registrator_id(id);
    if (!old || !scope.host_names.contains(old->host)) continue;
    if (!scope.containers.contains(old->container)) {
      step.removals.insert(id);
      continue;
    }
    const auto successor = container::hashed_id_of(scope.owner, old->container, old->port, service.name);
    if (auto note = agent.find(successor) == nullptr ? note_of_new_name(service, *old, agent, scope.owner)
                                                     : std::nullopt) {
      step.renamed[id] = std::move(*note);
      continue;
    }
    const auto* maintenance = agent.find_check(maintenance_check_id(id));
    if (maintenance != nullptr && agent.find(successor) != nullptr &&
        agent.find_check(maintenance_check_id(successor)) == nullptr) {
      step.maintenance[successor] = maintenance->notes;
    } else {
      (passes_apart_from_maintenance(successor, agent) ? step.removals : step.waiting).insert(id);
    }
  }
  return step;
}

}  // namespace consul_sync::docker
