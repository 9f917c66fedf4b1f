#include "daemon/report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/redaction.h"
#include "base/text.h"
#include "consul_sync/names.h"
#include "model/words.h"

namespace consul_sync::daemon {
namespace {

using Json = nlohmann::json;

Json message_or_null(const std::optional<Error>& error) { return error ? Json(error->message) : Json{}; }

Json service_json(const ServiceStatus& service) {
  auto checks = Json::array();
  for (const auto& check : service.checks) {
    checks.push_back({{"id", check.id.str()},
                      {"name", check.name},
                      {"health", to_word(check.health)},
                      {"output", redacted(check.output)}});
  }
  auto roles = Json::array();
  for (const auto& role : service.roles) {
    roles.push_back({{"name", role.name},
                     {"held", role.held},
                     {"probe_succeeded", role.probe_succeeded ? Json(*role.probe_succeeded) : Json{}},
                     {"output", role.output},
                     {"flapping", role.flapping}});
  }
  return {{"id", service.id.str()},
          {"name", service.name},
          {"workload", service.workload.str()},
          {"state", name_of(service.state)},
          {"leaving", service.leaving},
          {"error", message_or_null(service.error)},
          {"health", to_word(service.health)},
          {"checks", std::move(checks)},
          {"roles", std::move(roles)}};
}

}  // namespace

std::optional<std::string> why_not_ready(const Report& report) {
  if (report.draining) return "shutting down";
  if (!report.inputs.all_loaded) {
    const auto& errors = report.inputs.errors;
    return "not every input has loaded" +
           (errors.empty() ? "" : "; /status has the error of " + in_quotes(errors.begin()->first));
  }
  if (report.agent_error) return report.agent_error->message;
  if (const auto& election = report.election; election && !election->writer)
    return election->error ? election->error->message : "no process is the catalog's writer";
  // A standby writes nothing, and the writer may have older files or be of an older release. A deploy that
  // waited for the standby's services would then never go on to replace the writer.
  const bool stands_by = report.election && !report.election->is_this_process;
  for (const auto& service : report.services) {
    if (service.leaving || (stands_by && !service.error)) continue;
    const auto is = [&](std::string_view word) {
      return fmt::format("service {} is {}", in_quotes(service.name), word);
    };
    if (service.error) return fmt::format("{}: {}", is("failing"), service.error->message);
    if (service.state != SyncState::synced) return is(name_of(service.state));
    if (report.ready_needs_health && service.health != Health::passing) return is(to_word(service.health));
  }
  return {};
}

Report for_other_hosts(Report report) {
  for (auto& service : report.services) {
    for (auto& check : service.checks) check.output.clear();
    for (auto& role : service.roles) role.output.clear();
  }
  for (auto& [input, error] : report.inputs.errors) error = error.substr(0, error.find('\n'));
  return report;
}

std::string status_json(const Report& report) {
  const auto reason = why_not_ready(report);
  Json status{{"owner", report.owner.str()},
              {"ready", !reason},
              {"reason", reason ? Json(*reason) : Json{}},
              {"agent_error", message_or_null(report.agent_error)},
              {"watching", report.events.watching},
              {"input_errors", report.inputs.errors},
              {"services", Json::array()}};
  if (const auto& election = report.election) {
    status["is_writer"] = election->is_this_process;
    status["writer"] = election->writer ? Json(*election->writer) : Json{};
    status["standby"] = election->standby ? Json(*election->standby) : Json{};
    auto& checks = status["disputed_checks"] = Json::array();
    for (const auto& [service, check, writer_fails] : election->disputed_checks) {
      checks.push_back({{"service", service.str()},
                        {"check", check.str()},
                        {"failed_by", writer_fails ? "writer" : "standby"}});
    }
    auto& services = status["disputed_services"] = Json::array();
    for (const auto& service : election->disputed_services) services.push_back(service.str());
  }
  for (const auto& service : report.services) status["services"].push_back(service_json(service));
  return status.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace consul_sync::daemon
