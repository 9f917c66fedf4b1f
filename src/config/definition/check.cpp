#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "config/definition/parts.h"

namespace consul_sync::definition {
namespace {

using fields::Fields;

const fields::Layout check_layout{
    .values = {"id",
               "name",
               "notes",
               "status",
               "interval",
               "timeout",
               "http",
               "method",
               "body",
               "disable_redirects",
               "tcp",
               "tcp_use_tls",
               "udp",
               "grpc",
               "grpc_use_tls",
               "h2ping",
               "h2ping_use_tls",
               "ttl",
               "args",
               "docker_container_id",
               "shell",
               "alias_service",
               "alias_node",
               "os_service",
               "tls_server_name",
               "tls_skip_verify",
               "tls_ca_file",
               "tls_cert_file",
               "tls_key_file",
               "success_before_passing",
               "failures_before_warning",
               "failures_before_critical",
               "output_max_size",
               "deregister_critical_service_after",
               "service_id"},
    .maps = {"header"},
    // A check is registered with its service, and so with that service's token, namespace and partition.
    .ignored = {"token", "namespace", "partition"},
    .secret = {"http", "header", "body", "args"},
    .retired = {{"script", R"(Consul 1.1 replaced it with args, as in: args = ["/bin/sh", "-c", "..."])"}},
    .spellings = {{"id", "id"}, {"id", "check_id"}, {"args", "args"}, {"args", "script_args"}},
};

const fields::Layout top_level_check_layout{
    .values = {"id", "name", "service_id", "token"},
    .secret = {"token"},
    .others = fields::Layout::Others::refuse_typos,
    .spellings = {{"id", "id"}, {"id", "check_id"}},
};

ProbeTls tls_of(const Fields& check) {
  return {.server_name = check.text("tls_server_name").value,
          .skip_verify = check.flag("tls_skip_verify").value_or(false),
          .ca_file = check.text("tls_ca_file").value,
          .cert_file = check.text("tls_cert_file").value,
          .key_file = check.text("tls_key_file").value};
}

template <class Secured>
Secured secured_probe_of(const Fields& check, const std::string& key) {
  return {check.text(key).value, check.flag(key + "_use_tls").value_or(Secured{}.use_tls), tls_of(check)};
}

/// Returns each probe that the check declares, with the key that declares it. An empty value declares none.
std::vector<std::pair<std::string_view, Probe>> probes_of(const Fields& check) {
  std::vector<std::pair<std::string_view, Probe>> probes;
  const auto given = [&](std::string_view key) { return !check.text(key).empty(); };
  if (given("http")) probes.emplace_back("http", http_probe_of(check));
  if (given("tcp")) probes.emplace_back("tcp", secured_probe_of<TcpProbe>(check, "tcp"));
  if (given("udp")) probes.emplace_back("udp", UdpProbe{check.text("udp").value});
  if (given("grpc")) probes.emplace_back("grpc", secured_probe_of<GrpcProbe>(check, "grpc"));
  if (given("h2ping")) probes.emplace_back("h2ping", secured_probe_of<H2PingProbe>(check, "h2ping"));
  if (given("os_service")) probes.emplace_back("os_service", OsServiceProbe{check.text("os_service").value});
  if (const auto ttl = check.duration("ttl").value_or(Duration{}); ttl != Duration{}) {
    probes.emplace_back("ttl", TtlProbe{ttl});
  }
  if (auto args = fields::values_of(check.texts("args")); !args.empty()) {
    probes.emplace_back("args", AgentScriptProbe{std::move(args), check.text("docker_container_id").value,
                                                 check.text("shell").value});
  }
  if (given("alias_service") || given("alias_node")) {
    probes.emplace_back(given("alias_service") ? "alias_service" : "alias_node",
                        AliasProbe{check.text("alias_service").value, check.text("alias_node").value});
  }
  return probes;
}

std::optional<Check> read_check(const Fields& check, fields::CheckRanges& ranges) {
  auto probes = probes_of(check);
  if (probes.empty()) {
    if (check.error_count() > 0) return {};
    // Consul skips `check {}`, which templates often leave behind.
    if (std::ranges::none_of(check_layout.values, [&](std::string_view key) { return check.has(key); }))
      return {};
    check.error(
        check.range(), "this check has nothing to probe",
        "give it one of: http, tcp, udp, grpc, h2ping, ttl, args, alias_service, alias_node, os_service");
    return {};
  }
  if (probes.size() > 1) {
    check.error(check.range_of(probes[1].first),
                fmt::format("a check cannot have both {} and {}", probes[0].first, probes[1].first),
                "make them two checks");
  }
  ranges = {check.range(), check.range_of("id"), check.range_of(probes.front().first)};
  return Check{
      .name = check.text("name").value,
      .probe = std::move(probes.front().second),
      .interval = check.duration("interval").value_or(Duration{}),
      .timeout = check.duration("timeout").value_or(Duration{}),
      .initial_status = check.word("status", {Health::passing, Health::warning, Health::critical}),
      .notes = check.text("notes").value,
      .success_before_passing = check.integer("success_before_passing").value_or(0),
      .failures_before_warning = check.integer("failures_before_warning").value_or(0),
      .failures_before_critical = check.integer("failures_before_critical").value_or(0),
      .output_max_size = check.integer("output_max_size").value_or(0),
      .deregister_critical_after = check.duration("deregister_critical_service_after").value_or(Duration{}),
      .id = check.text("id").value};
}

std::optional<TopLevelCheck> read_top_level_check(const Fields& block) {
  const auto service = block.text("service_id");
  TopLevelCheck read{.service = service.value, .service_range = service.range};
  auto check = read_check(block, read.ranges);
  if (!check || block.error_count() > 0) return {};
  if (check->id.empty()) check->id = check->name;
  if (check->id.empty()) {
    block.error(block.range(), "a check outside its service needs an id or a name");
    return {};
  }
  read.check = std::move(*check);
  read.source = service.range.source->shared_from_this();
  return read;
}

NodeCheck read_node_check(const Fields& block) {
  const auto id = block.text("id");
  return {
      id.empty() ? block.text("name").value : id.value,
      hcl::warning(block.range(), "a check outside any service is not registered, unless it has a service_id",
                   "give it the service_id of the service that it checks, or put it in the agent's own "
                   "configuration")};
}

}  // namespace

HttpProbe http_probe_of(const Fields& check) {
  HttpProbe probe{.url = check.text("http").value,
                  .method = check.text("method").value,
                  .body = check.text("body").value,
                  .disable_redirects = check.flag("disable_redirects").value_or(false),
                  .tls = tls_of(check)};
  for (auto& [name, values] : check.lists("header")) {
    for (const auto& each : values) {
      if (check.reader().dialect() != fields::Dialect::consul_evaluated || !each.value.ends_with('\n'))
        continue;
      check.error(each.range, "this header ends in a newline, so it could never be sent",
                  "if it comes from a file, write trimspace(file(...))");
    }
    probe.headers[name.value] = fields::values_of(std::move(values));
  }
  return probe;
}

std::optional<Check> read_check_definition(const Fields& check, fields::CheckRanges& ranges) {
  const auto definition = check.block("definition", check_layout);
  return definition ? read_check(*definition, ranges) : std::nullopt;
}

std::vector<Check> read_checks(const Fields& service, const ServiceId& id, fields::ServiceRanges& ranges) {
  std::vector<Check> checks;
  for (const auto* key : {"checks", "check"}) {
    service.for_each_block(key, check_layout, [&](const Fields& block) {
      fields::CheckRanges of_check;
      auto check = read_check(block, of_check);
      if (!check) return;
      checks.push_back(std::move(*check));
      ranges.checks.push_back(of_check);
      if (const auto named = block.text("service_id"); !named.empty() && named.value != id.str()) {
        block.warn(named.range,
                   "service_id has no effect here: a check inside a service belongs to that service",
                   "to check " + hcl::cite(named.value) + ", move the check to the top level of the file");
      }
    });
  }
  return checks;
}

void read_top_level_checks(const Fields& file, Contents& contents) {
  for (const auto* key : {"checks", "check"}) {
    file.for_each_block(key, top_level_check_layout, [&](const Fields& block) {
      if (block.text("service_id").empty()) {
        if (block.error_count() == 0) contents.node_checks.push_back(read_node_check(block));
        return;
      }
      if (!block.text("token").empty()) {
        block.warn(block.range_of("token"),
                   "this token is not used: a check is written with its service's token");
      }
      if (auto check = read_top_level_check(block.with_layout(check_layout)))
        contents.top_level_checks.push_back(std::move(*check));
    });
  }
}

}  // namespace consul_sync::definition
