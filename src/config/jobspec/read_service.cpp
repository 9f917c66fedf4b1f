#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "config/jobspec/read.h"
#include "config/jobspec/runtime.h"

namespace consul_sync::jobspec {
namespace {

using fields::Fields;
using fields::Layout;

const Layout service_layout{
    .values = {"name", "port", "address", "address_mode", "tags", "canary_tags", "enable_tag_override",
               "provider", "kind", "task", "cluster"},
    .maps = {"meta", "canary_meta", "tagged_addresses"},
    .blocks = {"check", "check_restart", "weights", "connect"},
    .ignored = {"id", "on_update", "identity"},
    .spellings = {{"port", "PortLabel"}, {"check", "Checks"}, {"task", "TaskName"}},
};
const Layout check_layout{
    .values = {"name",
               "type",
               "interval",
               "timeout",
               "port",
               "address_mode",
               "expose",
               "initial_status",
               "protocol",
               "path",
               "method",
               "body",
               "grpc_service",
               "grpc_use_tls",
               "tls_server_name",
               "tls_skip_verify",
               "command",
               "args",
               "task",
               "success_before_passing",
               "failures_before_warning",
               "failures_before_critical"},
    .maps = {"header"},
    .blocks = {"check_restart"},
    .ignored = {"id", "notes", "on_update", "advertise"},
    .spellings = {{"port", "PortLabel"}, {"task", "TaskName"}},
};
const Layout check_restart_layout{.values = {"limit", "grace", "ignore_warnings"}};
const Layout service_weights_layout{.values = {"passing", "warning"}};

std::optional<AddressMode> read_address_mode(const Fields& block) {
  using enum AddressMode;
  return block.one_of<AddressMode>(
      "address_mode",
      {{"auto", automatic}, {"host", host}, {"driver", driver}, {"alloc", alloc}, {"alloc_ipv6", alloc}});
}

/// A key that the `check_restart` block leaves out keeps its inherited value.
CheckRestart read_check_restart(const Fields& parent, const CheckRestart& inherited) {
  const auto block = parent.block("check_restart", check_restart_layout);
  if (!block) return inherited;
  const auto limit = block->integer("limit").value_or(0);
  return {limit != 0 ? limit : inherited.limit, block->duration("grace").value_or(inherited.grace),
          block->flag("ignore_warnings").value_or(false) || inherited.ignore_warnings};
}

CheckSpec::Type read_check_type(const Fields& block) {
  const auto given = block.keyword("type");
  if (!given) return {};
  const auto word = lowercase(given->value);
  if (word == "http") return CheckSpec::Type::http;
  if (word == "grpc") return CheckSpec::Type::grpc;
  if (word == "script") return CheckSpec::Type::script;
  const bool is_reported = given->empty() && block.error_count() > 0;
  if (word != "tcp" && !is_reported) {
    block.error(
        given->range,
        given->empty() ? "a check needs a type" : "a check's type cannot be " + in_quotes(given->value),
        "it is one of: http, tcp, grpc, script");
  }
  return CheckSpec::Type::tcp;
}

/// Reads an interval or a timeout. In a block with a misspelt key, a missing one is not reported as well.
Duration read_check_period(const Fields& block, std::string_view key, bool has_unknown_key) {
  const auto period = block.duration(key);
  if (period ? *period < std::chrono::seconds{1} : !block.has(key) && !has_unknown_key) {
    block.error(block.range_of(key), fmt::format("a check's {} must be given, and be at least 1s", key),
                fmt::format(R"(for example: {} = "5s")", key));
  }
  return period.value_or(Duration{});
}

std::shared_ptr<Check> read_fixed_check_fields(const Fields& block, const CheckRestart& restart,
                                               bool has_unknown_key) {
  return std::make_shared<Check>(
      Check{.interval = read_check_period(block, "interval", has_unknown_key),
            .timeout = read_check_period(block, "timeout", has_unknown_key),
            .success_before_passing = block.integer("success_before_passing").value_or(0),
            .failures_before_warning = block.integer("failures_before_warning").value_or(0),
            .failures_before_critical = block.integer("failures_before_critical").value_or(0),
            .restart = read_check_restart(block, restart)});
}

CheckSpec read_check(const Fields& block, const ServiceSpec& service, const CheckRestart& restart) {
  const bool has_unknown_key = block.error_count() > 0;
  CheckSpec check{.type = read_check_type(block),
                  .fixed = read_fixed_check_fields(block, restart, has_unknown_key),
                  .name = block.text("name"),
                  .initial_status = block.text("initial_status"),
                  .port = block.text("port"),
                  .address_mode = read_address_mode(block),
                  .expose = block.flag("expose").value_or(false),
                  .protocol = block.text("protocol"),
                  .path = block.text("path"),
                  .method = block.text("method"),
                  .headers = block.lists("header"),
                  .body = block.text("body").value,
                  .grpc_service = block.text("grpc_service"),
                  .grpc_use_tls = block.flag("grpc_use_tls").value_or(false),
                  .tls = {block.text("tls_server_name").value, block.flag("tls_skip_verify").value_or(false)},
                  .command = block.text("command"),
                  .args = block.texts("args"),
                  .task = block.keyword("task").value_or(Text{}),
                  .range = block.range()};
  if (check.task.empty()) check.task = service.task;
  if (check.name.empty())
    check.name = {fmt::format(R"(service: "{}" check)", service.name.value), service.name.range};
  return check;
}

Text read_service_name(const Fields& block, const NameParts& parts) {
  auto name = block.text("name");
  if (name.empty()) name.value = parts.task.empty() ? "${JOB}-${TASKGROUP}" : "${BASE}";
  const auto task = parts.task.empty() ? "group" : parts.task;
  name.value = replace_references(name.value, [&](std::string_view reference) -> std::optional<std::string> {
    if (reference == "JOB") return parts.job;
    if (reference == "TASKGROUP") return parts.group;
    if (reference == "TASK") return task;
    if (reference == "BASE") return fmt::format("{}-{}-{}", parts.job, parts.group, task);
    return {};
  });
  return name;
}

/// Reads the fields in which no `${...}` is filled in.
Service read_fixed_fields(const Fields& block) {
  using Kind = ServiceKind;
  Service service{.enable_tag_override = block.flag("enable_tag_override").value_or(false),
                  .kind = block
                              .word("kind", {Kind::api_gateway, Kind::ingress_gateway, Kind::mesh_gateway,
                                             Kind::terminating_gateway})
                              .value_or(Kind::typical)};
  if (const auto weights = block.block("weights", service_weights_layout)) {
    service.weights = {std::max(weights->integer("passing").value_or(1), 1),
                       std::max(weights->integer("warning").value_or(1), 1)};
  }
  return service;
}

ServiceSpec read_service(const Fields& block, const NameParts& parts) {
  ServiceSpec service{
      .fixed = std::make_shared<Service>(read_fixed_fields(block)),
      .name = read_service_name(block, parts),
      .port = block.text("port"),
      .address = block.text("address"),
      .address_mode = read_address_mode(block).value_or(AddressMode::automatic),
      .tags = block.texts("tags"),
      .canary_tags = block.texts("canary_tags"),
      .meta = block.pairs("meta"),
      .canary_meta = block.pairs("canary_meta"),
      .tagged_addresses = block.pairs("tagged_addresses"),
      .in_consul = block.one_of<bool>("provider", {{"consul", true}, {"nomad", false}}).value_or(true),
      .task = block.keyword("task").value_or(Text{}),
      .ranges = fields::ServiceRanges::of(block),
      .warnings = unsupported_choice_of_consul(block)};
  service.ranges.add_keys(Violation::Field::meta, service.meta);
  service.ranges.add_keys(Violation::Field::canary_meta, service.canary_meta);
  service.ranges.add_keys(Violation::Field::tagged_addresses, service.tagged_addresses);
  if (!service.in_consul) {
    service.warnings = {
        hcl::warning(block.range_of("provider"),
                     R"(this service has provider = "nomad", so it is not registered in Consul)",
                     R"(to register it, set provider = "consul")")};
  }
  const auto restart = read_check_restart(block, {});
  block.for_each_block("check", check_layout, [&](const Fields& check) {
    service.checks.push_back(read_check(check, service, restart));
    service.ranges.checks.push_back({check.range(), check.range(), check.range_of("protocol")});
  });
  read_connect(block, service);
  return service;
}

/// The fixed fields take much memory, and are mostly equal in neighbouring services, which then share them.
void share_fixed_fields(ServiceSpec& service, const ServiceSpec& neighbour) {
  const auto share = [](auto& own, const auto& other) {
    if (*own == *other) own = other;
  };
  share(service.fixed, neighbour.fixed);
  for (std::size_t i = 0; i < std::min(service.checks.size(), neighbour.checks.size()); ++i)
    share(service.checks[i].fixed, neighbour.checks[i].fixed);
}

}  // namespace

std::vector<ServiceSpec> read_services(const Fields& parent, const NameParts& parts) {
  std::vector<ServiceSpec> services;
  parent.for_each_block("service", service_layout, [&](const Fields& block) {
    auto service = read_service(block, parts);
    if (!services.empty()) share_fixed_fields(service, services.back());
    if (block.error_count() == 0) services.push_back(std::move(service));
  });
  return services;
}

}  // namespace consul_sync::jobspec
