#include "model/external_rules.h"

#include <fmt/format.h>

#include "base/host_port.h"
#include "model/external.h"
#include "model/local_probe_rules.h"

namespace consul_sync::external {

std::vector<Problem> problems_of(const Service& service) {
  using Field = Violation::Field;
  std::vector<Problem> problems;
  const auto& node = *service.node;
  if (node.name.empty()) problems.push_back({Field::node, "its node needs a name"});
  if (!is_reachable_host(node.address) && !(node.skip_update && node.address.empty())) {
    problems.push_back(
        {Field::node, "its node needs an address: a host name or an IP address, with no port"});
  }

  const auto refuse_dropped = [&](bool is_set, Field field, std::string_view name) {
    if (is_set) {
      problems.push_back(
          {field, fmt::format(
                      "an external service cannot have {}, because Consul 1.7's transactions drop that field",
                      name)});
    }
  };
  refuse_dropped(service.kind != ServiceKind::typical, Field::kind, "kind");
  refuse_dropped(static_cast<bool>(service.proxy), Field::proxy, "proxy");
  refuse_dropped(service.connect_native, Field::native, "connect.native");
  refuse_dropped(static_cast<bool>(service.sidecar), Field::sidecar, "connect.sidecar_service");
  refuse_dropped(!service.tagged_addresses.empty(), Field::tagged_addresses, "tagged_addresses");
  refuse_dropped(!service.ports.empty(), Field::ports, "ports");
  refuse_dropped(!service.socket_path.empty(), Field::whole, "socket_path");
  refuse_dropped(static_cast<bool>(service.locality), Field::whole, "locality");
  if (!service.roles.empty()) {
    problems.push_back(
        {Field::role,
         "an external service cannot have roles, because they need a lease and the catalog has none"});
  }
  if (!service.token.empty()) {
    problems.push_back(
        {Field::whole,
         "an external service cannot have its own token, because one transaction writes many services"});
  }
  return problems;
}

std::string fault_of_check(const Check& check, const ExternalNode& node) {
  if (asks_for_esm(node.meta) && std::holds_alternative<LocalScriptProbe>(check.probe))
    return "is a script, which consul-esm cannot run; take external-node out of the node's meta";
  if (asks_for_esm(node.meta) && has_tls_files(check.probe))
    return "has TLS files, which consul-esm cannot be given; take external-node out of the node's meta";
  return fault_of_local_probe(check.probe);
}

}  // namespace consul_sync::external
