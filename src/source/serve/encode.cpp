#include "source/serve/encode.h"

#include <chrono>

#include "base/redaction.h"
#include "consul_sync/names.h"

namespace consul_sync::source::serve {

namespace {

double seconds(Duration duration) { return std::chrono::duration<double>{duration}.count(); }

Json encode_check(const CheckState& check) {
  return {{"id", check.id.str()},
          {"name", check.name},
          {"health", name_of(check.health)},
          {"output", redacted(check.output)}};
}

}  // namespace

Json encode(const Event& event) {
  return {{"kind", name_of(event.kind)},
          {"workload", event.workload.str()},
          {"task", event.task},
          {"service", event.service.str()},
          {"service_name", event.service_name},
          {"message", event.message},
          {"repeats", event.repeats},
          {"check", event.check ? encode_check(*event.check) : Json()}};
}

Json encode(const ServiceStatus& status) {
  auto checks = Json::array();
  for (const auto& check : status.checks) checks.push_back(encode_check(check));
  auto roles = Json::array();
  for (const auto& role : status.roles) roles.push_back({{"name", role.name}, {"held", role.held}});
  const auto now = TimePoint::clock::now();
  return {{"id", status.id.str()},
          {"name", status.name},
          {"workload", status.workload.str()},
          {"task", status.task},
          {"state", name_of(status.state)},
          {"leaving", status.leaving},
          {"error", encode(status.error)},
          {"health", name_of(status.health)},
          {"checks", checks},
          {"roles", roles},
          {"read_seconds_ago", status.read_at ? Json(seconds(now - *status.read_at)) : Json()}};
}

Json encode(const Service& service) {
  auto checks = Json::array();
  for (const auto& check : service.checks) checks.push_back({{"id", check.id.str()}, {"name", check.name}});
  return {{"id", service.id.str()}, {"name", service.name}, {"task", service.task}, {"checks", checks}};
}

Json encode(const jobspec::Task& task) {
  return {{"name", task.name},
          {"command", task.command},
          {"environment", task.environment},
          {"keeps_running", task.keeps_running},
          {"shutdown_delay_seconds", seconds(task.shutdown_delay)},
          {"kill_signal", task.kill_signal},
          {"kill_timeout_seconds", seconds(task.kill_timeout)}};
}

Json encode(const Error& error) { return {{"kind", name_of(error.kind)}, {"message", error.message}}; }

Json encode(const WriterStatus& status) {
  return {{"is_this_process", status.is_this_process},
          {"writer", status.writer ? Json(*status.writer) : Json()},
          {"error", encode(status.error)}};
}

}  // namespace consul_sync::source::serve
