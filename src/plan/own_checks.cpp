#include "plan/own_checks.h"

#include <chrono>
#include <utility>

#include "model/ids.h"
#include "model/registration.h"

namespace consul_sync {
namespace {

constexpr std::chrono::years endless_ttl{100};

}  // namespace

Check maintenance_check(const ServiceId& service, std::string reason) {
  return {.name = "Service Maintenance Mode",
          .probe = TtlProbe{endless_ttl},
          .initial_status = Health::critical,
          .notes = std::move(reason),
          .id = maintenance_check_id(service)};
}

Check eviction_check(const ServiceId& service) {
  // The TTL is short because the agent counts a check as critical only from when its TTL first runs out.
  return {
      .name = "consul-sync eviction",
      .probe = TtlProbe{std::chrono::seconds{1}},
      .initial_status = Health::critical,
      .notes = "The agent cannot deregister this ID, so the service stays critical until Consul reaps it.",
      .deregister_critical_after = shortest_reap_delay,
      .id = eviction_check_id(service)};
}

Check stop_check(const ServiceId& service) {
  return {.name = "consul-sync stop",
          .probe = TtlProbe{endless_ttl},
          .initial_status = Health::critical,
          .notes = "The service has stopped, and stays registered only to keep its maintenance mode.",
          .id = stop_check_id(service)};
}

Check placeholder_check(const CheckState& moving) {
  return {.name = moving.name,
          .probe = TtlProbe{std::chrono::minutes{5}},
          .initial_status = moving.health,
          .notes = "Holds the status of a check that has moved to another service.",
          .id = stand_in_check_id(moving.service, stand_in_check_id(moving.service, moving.id))};
}

}  // namespace consul_sync
