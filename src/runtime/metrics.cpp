#include "runtime/metrics.h"

#include <algorithm>

#include <prometheus/text_serializer.h>

#include "base/text.h"
#include "consul_sync/names.h"
#include "model/ids.h"
#include "model/words.h"

namespace consul_sync::metrics {
namespace {

MetricFamily services_by_state(const Snapshot& snapshot) {
  auto counts = family("services", "Services that are declared or leaving, by sync state.");
  for (const auto state : {SyncState::pending, SyncState::synced, SyncState::failing}) {
    add_sample(counts, std::ranges::count(snapshot.services, state, &ServiceStatus::state),
               {{"state", std::string{name_of(state)}}});
  }
  return counts;
}

MetricFamily services_by_health(const Snapshot& snapshot) {
  auto counts = family("services_health", "The same services, by their worst check.");
  for (const auto health : {Health::passing, Health::warning, Health::critical}) {
    add_sample(counts, std::ranges::count(snapshot.services, health, &ServiceStatus::health),
               {{"health", std::string{to_word(health)}}});
  }
  return counts;
}

/// Maintenance comes first, because a check is expected to fail while someone works on the service.
std::string_view health_word(const ServiceStatus& service) {
  const bool in_maintenance =
      std::ranges::count(service.checks, maintenance_check_id(service.id), &CheckState::id) > 0;
  return in_maintenance || service.node_in_maintenance ? "maintenance" : to_word(service.health);
}

MetricFamily health_of_each_service(const Snapshot& snapshot) {
  auto each =
      family("service_health", "1 for each declared service, with its health or its maintenance mode.");
  for (const auto& service : snapshot.services) {
    if (service.leaving) continue;
    add_sample(each, 1,
               {{"id", printable(service.id)},
                {"service", printable(service.name)},
                {"health", std::string{health_word(service)}}});
  }
  return each;
}

MetricFamily failing_services(const Snapshot& snapshot) {
  auto failing = family("service_failing", "1 for each service that cannot be written or removed.");
  for (const auto& service : snapshot.services) {
    if (service.state == SyncState::failing)
      add_sample(failing, 1, {{"id", printable(service.id)}, {"service", printable(service.name)}});
  }
  return failing;
}

MetricFamily of_each_role(const Snapshot& snapshot, const std::string& name, std::string help,
                          bool (*value_of)(const RoleStatus&)) {
  auto each = family(name, std::move(help));
  for (const auto& service : snapshot.services) {
    for (const auto& role : service.roles) {
      add_sample(each, value_of(role),
                 {{"id", printable(service.id)}, {"service", printable(service.name)}, {"role", role.name}});
    }
  }
  return each;
}

MetricFamily disputed_checks(const WriterStatus& election) {
  auto counts =
      family("catalog_disputed_checks", "Checks that only one of the writer and the standby fails.");
  for (const bool writer_fails : {true, false}) {
    add_sample(counts,
               std::ranges::count(election.disputed_checks, writer_fails, &DisputedCheck::writer_fails),
               {{"failed_by", writer_fails ? "writer" : "standby"}});
  }
  return counts;
}

// Every kind is listed from the start. Otherwise Prometheus's `increase()` would miss its first event.
MetricFamily event_counts(const Snapshot& snapshot) {
  auto counts = family("events_total", "Events since the start, by kind.", MetricType::Counter);
  for (int number = 0; number <= static_cast<int>(Event::Kind::drained); ++number) {
    const auto kind = static_cast<Event::Kind>(number);
    add_sample(counts, snapshot.events.of(kind), {{"kind", std::string{name_of(kind)}}});
  }
  return counts;
}

}  // namespace

std::string text_of(const Snapshot& snapshot, const std::vector<MetricFamily>& further) {
  std::vector families{
      gauge("agent_up", "0 while the Consul agent cannot be read.", !snapshot.agent_error),
      services_by_state(snapshot),
      services_by_health(snapshot),
      health_of_each_service(snapshot),
      gauge("node_maintenance", "1 while the node is in maintenance mode.",
            std::ranges::any_of(snapshot.services, &ServiceStatus::node_in_maintenance)),
      failing_services(snapshot),
      of_each_role(snapshot, "role_held", "1 while the service is registered with the role.",
                   [](const RoleStatus& role) { return role.held; }),
      of_each_role(snapshot, "role_probe_success", "1 if the role's last probe succeeded.",
                   [](const RoleStatus& role) { return role.probe_succeeded == true; }),
      of_each_role(snapshot, "role_flapping", "1 while grants of the role are delayed.",
                   [](const RoleStatus& role) { return role.flapping; }),
      event_counts(snapshot),
  };
  if (const auto& election = snapshot.election) {
    families.push_back(
        gauge("catalog_writer", "1 while this process is the owner's writer.", election->is_this_process));
    families.push_back(gauge("catalog_writer_alive", "0 while no process is known to be the owner's writer.",
                             election->writer.has_value()));
    families.push_back(gauge("catalog_standby_alive", "0 while no standby is known to give a second opinion.",
                             election->standby.has_value()));
    families.push_back(disputed_checks(*election));
    families.push_back(gauge("catalog_disputed_services",
                             "Services on which this process's inputs differ from another writer's.",
                             election->disputed_services.size()));
  } else {
    families.push_back(
        gauge("watching", "0 while drift is found by the periodic pass alone.", snapshot.events.watching));
  }
  families.insert(families.end(), further.begin(), further.end());
  return prometheus::TextSerializer{}.Serialize(families);
}

}  // namespace consul_sync::metrics
