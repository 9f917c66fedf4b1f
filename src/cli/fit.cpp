#include "cli/fit.h"

#include <algorithm>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/flags.h"
#include "model/registration.h"
#include "model/tenancy.h"

namespace consul_sync::cli {
namespace {

Result<> require_tenancy(const Service& service, std::string_view flag, const std::string& asked,
                         const std::string& configured) {
  if (same_tenancy(asked, configured)) return {};
  return fail(invalid(
      service, fmt::format("service {0} is for the Consul {1} {2}, but the {1} in use is {3}; give --{1} {4}",
                           in_quotes(service.name), flag, in_quotes(asked),
                           in_quotes(tenancy_in_use(configured)), printable(asked))));
}

/// Whether the agent runs the check, or has a result of its script that has not expired.
bool has_runner(const Check& check, const std::vector<CheckState>& listed) {
  if (!std::holds_alternative<LocalScriptProbe>(check.probe)) return true;
  const auto found = std::ranges::find(listed, check.id, &CheckState::id);
  return found != listed.end() && (found->health != Health::critical ||
                                   (!found->output.empty() && !found->output.starts_with("TTL expired")));
}

}  // namespace

std::shared_ptr<source::AgentNode> read_for_agent(input::Options& options, const AgentConfig& agent,
                                                  Log log) {
  auto node = std::make_shared<source::AgentNode>(agent, std::move(log));
  options.find_node_address = [node] { return node->address(); };
  options.agent_is_remote = !options.address.empty() && node->is_remote();
  return node;
}

void stamp_namespace(input::Loaded& loaded) {
  for (auto& workload : loaded.workloads) {
    for (auto& service : workload.services) {
      if (service.consul_namespace.empty()) service.consul_namespace = loaded.consul_namespace;
    }
  }
}

Result<> fit_namespace(input::Loaded& loaded, const AgentConfig& config) {
  for (const auto& workload : loaded.workloads) {
    for (const auto& service : workload.services) {
      const auto& asked =
          service.consul_namespace.empty() ? loaded.consul_namespace : service.consul_namespace;
      if (auto fits = require_tenancy(service, "namespace", asked, config.consul_namespace); !fits)
        return fits;
      if (auto fits = require_tenancy(service, "partition", service.partition, config.partition); !fits)
        return fits;
    }
  }
  stamp_namespace(loaded);
  return {};
}

Result<> require_node_checks(const input::Loaded& loaded, const AgentConfig& agent) {
  if (loaded.node_checks.empty()) return {};
  const auto listed = connect(agent)->checks({});
  for (auto [id, omission] : loaded.node_checks) {
    const auto is_it = [&wanted = id](const CheckState& check) {
      return check.id == wanted && check.service.empty();
    };
    if (listed && std::ranges::any_of(*listed, is_it)) continue;
    omission.severity = hcl::Severity::error;
    omission.message +=
        listed ? fmt::format("; the agent shows this token no check {} of the node", in_quotes(id.str()))
               : "; the agent cannot be asked whether it has this check: " + listed.error().message;
    return fail(listed ? Error::Kind::not_found : Error::Kind::unreachable, hcl::render(omission));
  }
  return {};
}

Result<> require_running_scripts(const input::Loaded& loaded, const Owner& owner, const AgentConfig& agent) {
  for (const auto& workload : loaded.workloads) {
    if (std::ranges::none_of(workload.services, has_local_script)) continue;
    const auto resolved = resolve(workload, owner);
    if (!resolved) return fail(resolved.error());
    const auto connection = connect(agent);
    for (const auto& [id, service] : *resolved) {
      if (service.node || !has_local_script(service)) continue;
      const auto listed = connection->checks(service.token);
      if (!listed) return fail(listed.error());
      if (std::ranges::all_of(service.checks, [&](const Check& check) { return has_runner(check, *listed); }))
        continue;
      return fail(
          invalid(service, fmt::format("service {} has a script check, which nothing would run; use "
                                       "`consul-sync run` or `consul-sync exec`, with --enable-script-checks",
                                       in_quotes(service.name))));
    }
  }
  return {};
}

Result<> require_own_address(source::AgentNode& node, const input::Options& options) {
  if (!options.address.empty() || !node.is_remote()) return {};
  return bad_usage(
      fmt::format("the agent is on another host, and clients would be sent there, to {}; give --address with "
                  "this host's IP",
                  printable(node.address())));
}

void warn_of_remote_agent(source::AgentNode& node, const input::Options& options, Console& console) {
  if (!options.address.empty() || !node.is_remote()) return;
  console.warn(fmt::format(
      "the agent is on another host, so services with no address are registered and checked there, at {}; if "
      "they run here, give --address with this host's IP",
      printable(node.address())));
}

}  // namespace consul_sync::cli
