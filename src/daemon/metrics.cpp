#include <algorithm>
#include <array>
#include <utility>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "base/text.h"
#include "daemon/report.h"
#include "model/ids.h"
#include "model/words.h"

namespace consul_sync::daemon {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

constexpr std::array<std::pair<Event::Kind, const char*>, 14> event_words{{
    {Event::Kind::registered, "registered"},
    {Event::Kind::updated, "updated"},
    {Event::Kind::repaired, "repaired"},
    {Event::Kind::removed, "removed"},
    {Event::Kind::evicted, "evicted"},
    {Event::Kind::failed, "failed"},
    {Event::Kind::contested, "contested"},
    {Event::Kind::health_changed, "health_changed"},
    {Event::Kind::restart_requested, "restart_requested"},
    {Event::Kind::agent_failed, "agent_failed"},
    {Event::Kind::agent_recovered, "agent_recovered"},
    {Event::Kind::watch_failed, "watch_failed"},
    {Event::Kind::watch_recovered, "watch_recovered"},
    {Event::Kind::role_changed, "role_changed"},
}};

MetricFamily family(const std::string& name, std::string help, MetricType type = MetricType::Gauge) {
  return {"consul_sync_" + name, std::move(help), type, {}};
}

template <class Number>
void add_sample(MetricFamily& to, Number value, std::vector<prometheus::ClientMetric::Label> labels = {}) {
  auto& sample = to.metric.emplace_back();
  sample.label = std::move(labels);
  sample.gauge.value = sample.counter.value = static_cast<double>(value);
}

template <class Number>
MetricFamily gauge(const std::string& name, std::string help, Number value) {
  auto single = family(name, std::move(help));
  add_sample(single, value);
  return single;
}

MetricFamily services_by_state(const Report& report) {
  auto counts = family("services", "Services that are declared or leaving, by sync state.");
  for (const auto state : {SyncState::pending, SyncState::synced, SyncState::failing}) {
    add_sample(counts, std::ranges::count(report.services, state, &ServiceStatus::state),
               {{"state", std::string{state_word(state)}}});
  }
  return counts;
}

MetricFamily services_by_health(const Report& report) {
  auto counts = family("services_health", "The same services, by their worst check.");
  for (const auto health : {Health::passing, Health::warning, Health::critical}) {
    add_sample(counts, std::ranges::count(report.services, health, &ServiceStatus::health),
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

MetricFamily health_of_each_service(const Report& report) {
  auto each =
      family("service_health", "1 for each declared service, with its health or its maintenance mode.");
  for (const auto& service : report.services) {
    if (service.leaving) continue;
    add_sample(each, 1,
               {{"id", printable(service.id)},
                {"service", printable(service.name)},
                {"health", std::string{health_word(service)}}});
  }
  return each;
}

MetricFamily failing_services(const Report& report) {
  auto failing = family("service_failing", "1 for each service that cannot be written or removed.");
  for (const auto& service : report.services) {
    if (service.state == SyncState::failing)
      add_sample(failing, 1, {{"id", printable(service.id)}, {"service", printable(service.name)}});
  }
  return failing;
}

MetricFamily restarting_containers(const Report& report) {
  auto each = family("container_restarting",
                     "1 for each container that gets no traffic because it keeps restarting.");
  for (const auto& [unit, omissions] : report.inputs.omissions) {
    for (const auto& omission : omissions) {
      if (omission.kind == Omission::Kind::restarting)
        add_sample(each, 1,
                   {{"container", printable(omission.container)}, {"service", printable(omission.service)}});
    }
  }
  return each;
}

MetricFamily of_each_role(const Report& report, const std::string& name, std::string help,
                          bool (*value_of)(const RoleStatus&)) {
  auto each = family(name, std::move(help));
  for (const auto& service : report.services) {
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
MetricFamily event_counts(const Report& report) {
  auto counts = family("events_total", "Events since the start, by kind.", MetricType::Counter);
  for (const auto& [kind, word] : event_words) add_sample(counts, report.count_of(kind), {{"kind", word}});
  return counts;
}

MetricFamily dropped_log_lines(const Report& report) {
  auto count = family("log_lines_dropped_total", "Log lines that could not be written to standard error.",
                      MetricType::Counter);
  add_sample(count, report.dropped_log_lines);
  return count;
}

}  // namespace

std::string metrics_text(const Report& report) {
  std::vector families{
      gauge("ready", "1 while /readyz answers 200.", !why_not_ready(report)),
      gauge("agent_up", "0 while the Consul agent cannot be read.", !report.agent_error),
      gauge("input_errors", "Inputs that do not load, and keep their last good services.",
            report.inputs.errors.size()),
      services_by_state(report),
      services_by_health(report),
      health_of_each_service(report),
      gauge("node_maintenance", "1 while the node is in maintenance mode.",
            std::ranges::any_of(report.services, &ServiceStatus::node_in_maintenance)),
      failing_services(report),
      restarting_containers(report),
      of_each_role(report, "role_held", "1 while the service is registered with the role.",
                   [](const RoleStatus& role) { return role.held; }),
      of_each_role(report, "role_probe_success", "1 if the role's last probe succeeded.",
                   [](const RoleStatus& role) { return role.probe_succeeded == true; }),
      of_each_role(report, "role_flapping", "1 while grants of the role are delayed.",
                   [](const RoleStatus& role) { return role.flapping; }),
      event_counts(report),
      dropped_log_lines(report),
  };
  if (const auto& election = report.election) {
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
        gauge("watching", "0 while drift is found by the periodic pass alone.", report.watching));
  }
  return prometheus::TextSerializer{}.Serialize(families);
}

}  // namespace consul_sync::daemon
