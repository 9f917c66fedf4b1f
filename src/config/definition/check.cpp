#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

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
               "success_before_passing",
               "failures_before_warning",
               "failures_before_critical",
               "output_max_size",
               "deregister_critical_service_after"},
    .maps = {"header"},
    // Consul overrides these two in a check that stands inside a service.
    .ignored = {"service_id", "token"},
    .spellings = {{"id", "id"}, {"id", "check_id"}, {"args", "args"}, {"args", "script_args"}},
};

ProbeTls tls_of(const Fields& check) {
  return {check.text("tls_server_name").value, check.flag("tls_skip_verify").value_or(false)};
}

HttpProbe http_probe_of(const Fields& check) {
  HttpProbe probe{.url = check.text("http").value,
                  .method = check.text("method").value,
                  .body = check.text("body").value,
                  .disable_redirects = check.flag("disable_redirects").value_or(false),
                  .tls = tls_of(check)};
  for (auto& [name, values] : check.lists("header"))
    probe.headers[name.value] = fields::values_of(std::move(values));
  return probe;
}

template <class Secured>
Secured secured_probe_of(const Fields& check, const std::string& key) {
  return {check.text(key).value, check.flag(key + "_use_tls").value_or(Secured{}.use_tls), tls_of(check)};
}

/// Each probe that the check asks for, with the key that asks. An empty value asks for nothing.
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

std::optional<Check> read_check(const Fields& check) {
  auto probes = probes_of(check);
  if (probes.empty()) {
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

}  // namespace

std::vector<Check> read_checks(const Fields& service, fields::Places& places) {
  std::vector<Check> checks;
  for (const auto* key : {"checks", "check"}) {
    for (const auto& block : service.blocks(key, check_layout)) {
      if (auto check = read_check(block)) {
        checks.push_back(std::move(*check));
        places.checks.push_back({block.range(), block.range_of("id")});
      }
    }
  }
  return checks;
}

}  // namespace consul_sync::definition
