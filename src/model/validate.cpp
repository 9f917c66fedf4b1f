#include "model/validate.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/host_port.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "model/external.h"
#include "model/external_rules.h"
#include "model/ids.h"
#include "model/local_probe_rules.h"
#include "model/marks.h"
#include "model/mesh.h"
#include "model/mesh_rules.h"
#include "model/roles.h"

namespace consul_sync {
namespace {

using Field = Violation::Field;

constexpr int max_weight = 65535;
constexpr std::size_t max_meta_key_bytes = 128;

using AddressBytes = std::array<unsigned char, 16>;

std::optional<AddressBytes> parse_address(int family, const std::string& text) {
  AddressBytes bytes{};
  if (inet_pton(family, text.c_str(), bytes.data()) != 1) return {};
  return bytes;
}

bool is_wildcard_address(const std::string& text) {
  return parse_address(AF_INET, text) == AddressBytes{} || parse_address(AF_INET6, text) == AddressBytes{};
}

bool is_meta_key_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '_';
}

// Each `fault_of_` function returns what is wrong, or returns "".

std::string fault_of_meta(const std::string& key, const std::string& value, ServiceKind kind) {
  if (key.empty() || key.size() > max_meta_key_bytes) {
    return fmt::format("is {} bytes long; Consul allows 1 to {}", key.size(), max_meta_key_bytes);
  }
  if (!std::ranges::all_of(key, is_meta_key_character)) return "may hold only ASCII letters, digits, - and _";
  if (key == wan_federation_key) {
    if (kind != ServiceKind::mesh_gateway) return "is one that Consul reserves for mesh gateways";
  } else if (key.starts_with("consul-")) {
    return R"(starts with "consul-", which Consul reserves)";
  }
  if (key.starts_with(marks::reserved_prefix)) return R"(starts with "sync-", which consul-sync reserves)";
  if (value.size() > marks::max_value_bytes) {
    return fmt::format("has a value of {} bytes; Consul allows {}", value.size(), marks::max_value_bytes);
  }
  return {};
}

std::string fault_of_chosen_id(std::string_view id, const Service& holder) {
  // A transaction has its IDs in the body, so it can remove any.
  if (!holder.node && !is_addressable(id)) {
    return "could never be deregistered: the agent cannot address an ID with //, a leading /, a . or .. "
           "segment, or an unprintable character";
  }
  for (const auto* reserved : {"_sync-", "_service_maintenance:", "_node_maintenance"}) {
    if (id.starts_with(reserved))
      return fmt::format("starts with {}, which is reserved", in_quotes(reserved));
  }
  return {};
}

std::string fault_of_probe(const Check& check, bool on_sidecar) {
  const auto periodic = [&](bool has_target, const char* what) -> std::string {
    if (!has_target) return fmt::format("needs {}", what);
    return check.interval > Duration::zero() ? "" : "needs an interval above zero";
  };
  const auto passive = [&](bool complete, const char* what) -> std::string {
    if (!complete) return fmt::format("needs {}", what);
    return check.interval == Duration::zero() ? "" : "cannot have an interval, since nothing probes it";
  };
  return std::visit(
      Overloaded{
          [&](const HttpProbe& probe) { return periodic(!probe.url.empty(), "a URL"); },
          [&](const TtlProbe& probe) { return passive(probe.ttl > Duration::zero(), "a TTL above zero"); },
          [&](const AgentScriptProbe& probe) { return periodic(!probe.args.empty(), "a command"); },
          [&](const LocalScriptProbe& probe) { return periodic(!probe.args.empty(), "a command"); },
          [&](const AliasProbe& probe) {
            return passive(on_sidecar || probe != AliasProbe{}, "a service or a node");
          },
          [&](const OsServiceProbe& probe) { return periodic(!probe.name.empty(), "a service name"); },
          [&](const auto& probe) { return periodic(!probe.target.empty(), "a target, as host:port"); },
      },
      check.probe);
}

std::string fault_of_check(const Check& check, bool on_sidecar) {
  if (std::min({check.timeout, check.deregister_critical_after, check.restart.grace}) < Duration::zero()) {
    return "has a negative duration";
  }
  if (std::min({check.success_before_passing, check.failures_before_warning, check.failures_before_critical,
                check.output_max_size, check.restart.limit}) < 0) {
    return "has a negative count";
  }
  if (check.failures_before_warning > check.failures_before_critical) {
    return fmt::format("has failures_before_warning {} above failures_before_critical {}",
                       check.failures_before_warning, check.failures_before_critical);
  }
  return fault_of_probe(check, on_sidecar);
}

Violation violation_in(const Workload& workload, std::size_t service, bool in_sidecar, Field field,
                       std::string_view what) {
  return {.service = service,
          .in_sidecar = in_sidecar,
          .field = field,
          .message = fmt::format("{}service {}: {}", in_sidecar ? "the sidecar of " : "",
                                 in_quotes(workload.services[service].name), what)};
}

void add_mesh_problems(const Workload& workload, MeshProblem::Severity severity,
                       std::vector<Violation>& found) {
  for (std::size_t i = 0; i < workload.services.size(); ++i) {
    for (const auto& problem : mesh_problems_of(workload.services[i])) {
      if (problem.severity != severity) continue;
      found.push_back(violation_in(workload, i, problem.in_sidecar, problem.field, problem.text));
      found.back().item = problem.item;
    }
  }
}

/// Finds the errors in one workload, except those of the service mesh. It remembers the IDs that it has seen.
class Validator {
 public:
  explicit Validator(const Workload& workload) : workload_(workload) {}

  std::vector<Violation> run() && {
    for (const auto& service : workload_.services) {
      in_sidecar_ = false;
      identity(service);
      fields(service);
      roles(service);
      if (service.node) external_service(service);
      if (service.sidecar) sidecar(*service.sidecar);
      ++index_;
    }
    return std::move(found_);
  }

 private:
  Violation& report(Field field, std::string_view what, std::string key = {}) {
    auto& violation = found_.emplace_back(violation_in(workload_, index_, in_sidecar_, field, what));
    violation.key = std::move(key);
    return violation;
  }

  void identity(const Service& service) {
    if (service.name.empty()) report(Field::name, "a service needs a name");
    if (service.id.empty()) {
      if (!identities_.emplace(service.task, service.name, service.port_label, service.key).second) {
        report(Field::whole, "an earlier service has the same name, task and port label, and so the same ID");
      }
      return;
    }
    if (const auto fault = fault_of_chosen_id(service.id.str(), service); !fault.empty()) {
      report(Field::id, fmt::format("the ID {} {}", in_quotes(service.id.str()), fault));
    }
    claim(service.id);
    if (service.sidecar) claim(sidecar_id(service.id));
  }

  void claim(const ServiceId& id) {
    const auto [earlier, is_new] = service_ids_.emplace(lowercase(id.str()), id);
    if (is_new) return;
    report(Field::id, fmt::format("the ID {} is used twice{}", in_quotes(id.str()),
                                  earlier->second == id ? "" : ", since the catalog ignores case"));
  }

  void sidecar(const Service& service) {
    in_sidecar_ = true;
    if (!service.id.empty()) report(Field::id, "the agent chooses a sidecar's ID");
    if (service.sidecar) report(Field::whole, "a sidecar cannot have a sidecar");
    if (!service.roles.empty()) report(Field::role, "a sidecar cannot have roles; give them to its service");
    fields(service);
  }

  void fields(const Service& service) {
    port(Field::port, "port", service.port);
    named_ports(service.ports);
    if (service.port != 0 && !service.ports.empty()) report(Field::port, "give port or ports, not both");
    address(service.address);
    for (const auto& [tag, at] : service.tagged_addresses) tagged_address(tag, at);
    meta(Field::meta, service.meta, service.kind);
    if (service.canary) meta(Field::canary_meta, service.canary->meta, service.kind);
    weights(Field::weights, service.weights);
    if (service.proxy) proxy(*service.proxy);
    if (!is_printable(service.token.reveal())) report(Field::whole, "its token holds a control character");
    for (std::size_t i = 0; i < service.checks.size(); ++i) check(service.checks[i], i);
  }

  void external_service(const Service& service) {
    for (const auto& [field, text] : external::problems_of(service)) report(field, text);
    meta(Field::node, service.node->meta, ServiceKind::typical);
  }

  void roles(const Service& service) {
    if (service.roles.empty()) return;
    auto all_meta = service.meta;
    for (std::size_t i = 0; i < std::min(service.roles.size(), most_roles + 1); ++i) {
      const auto& role = service.roles[i];
      const auto earlier = found_.size();
      if (const auto fault = fault_of_role(service, i); !fault.empty())
        report(Field::role, fmt::format("role {} {}", in_quotes(role_name(service, i)), fault));
      meta_pairs(Field::role, role.meta, service.kind);
      all_meta.insert(role.meta.begin(), role.meta.end());
      if (!role.meta.empty()) meta_count(Field::role, all_meta);
      if (role.weights) weights(Field::role, *role.weights);
      for (auto& violation : std::span{found_}.subspan(earlier)) violation.item = i;
    }
  }

  void port(Field field, std::string_view what, int number, const std::string& key = {}) {
    if (number >= 0 && number <= highest_port) return;
    report(field, fmt::format("{} {} is outside 0 to {}", what, number, highest_port), key);
  }

  void named_ports(const std::vector<NamedPort>& ports) {
    std::set<std::string_view> names;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const auto& named = ports[i];
      const auto refuse = [&](const std::string& what) { report(Field::ports, what).item = i; };
      if (named.name.find_first_not_of(" \t\r\n") == std::string::npos) {
        refuse("each of its ports needs a name");
      } else if (!names.insert(named.name).second) {
        refuse(fmt::format("the port name {} is used twice", in_quotes(named.name)));
      }
      if (named.port < 1 || named.port > highest_port) {
        refuse(fmt::format("port {} is {}, which is outside 1 to {}", in_quotes(named.name), named.port,
                           highest_port));
      }
    }
    if (const auto defaults = std::ranges::count(ports, true, &NamedPort::is_default);
        !ports.empty() && defaults != 1) {
      report(Field::ports, fmt::format("exactly one of its ports must be the default, and {} are", defaults));
    }
  }

  void address(const std::string& text) {
    if (is_wildcard_address(text)) {
      report(Field::address, fmt::format("address {} is a wildcard, which nobody can connect to; give a real "
                                         "address, or none for the node's",
                                         text));
    } else if (text.starts_with('[')) {
      report(Field::address, fmt::format("write the address {} without brackets", in_quotes(text)));
    }
  }

  void tagged_address(const std::string& tag, const TaggedAddress& at) {
    port(Field::tagged_addresses, "the tagged address's port", at.port, tag);
    const bool ipv4 = tag == "lan_ipv4" || tag == "wan_ipv4";
    const bool ipv6 = tag == "lan_ipv6" || tag == "wan_ipv6";
    if ((ipv4 || ipv6) && !parse_address(ipv4 ? AF_INET : AF_INET6, at.address)) {
      report(Field::tagged_addresses,
             fmt::format("{} must be an IPv{} address, not {}", tag, ipv4 ? 4 : 6, in_quotes(at.address)),
             tag);
    }
  }

  void meta(Field field, const Meta& pairs, ServiceKind kind) {
    meta_count(field, pairs);
    meta_pairs(field, pairs, kind);
  }

  void meta_count(Field field, const Meta& pairs) {
    if (const auto count = pairs.size() - pairs.count(marks::source_key);
        count > marks::max_user_meta_pairs) {
      report(field,
             fmt::format("meta has {} pairs; the limit is {}, which leaves room for consul-sync's marks "
                         "within Consul's 64",
                         count, marks::max_user_meta_pairs));
    }
  }

  void meta_pairs(Field field, const Meta& pairs, ServiceKind kind) {
    for (const auto& [key, value] : pairs) {
      if (const auto fault = fault_of_meta(key, value, kind); !fault.empty()) {
        report(field, fmt::format("meta key {} {}", in_quotes(key), fault), key);
      }
    }
  }

  void weights(Field field, const Weights& given) {
    if (given.passing < 1 || given.passing > max_weight) {
      report(field, fmt::format("the passing weight {} is outside 1 to {}", given.passing, max_weight));
    }
    if (given.warning < 0 || given.warning > max_weight) {
      report(field, fmt::format("the warning weight {} is outside 0 to {}", given.warning, max_weight));
    }
  }

  void proxy(const Proxy& given) {
    port(Field::proxy, "the local service port", given.local_service_port);
    for (const auto& upstream : given.upstreams)
      port(Field::proxy, "an upstream's port", upstream.local_bind_port);
    for (const auto& exposed : given.exposed_paths) {
      port(Field::proxy, "an exposed path's port", exposed.local_path_port);
      port(Field::proxy, "an exposed path's port", exposed.listener_port);
    }
  }

  void check(const Check& given, std::size_t index) {
    const auto report_check = [&](Field field, const std::string& fault) {
      if (fault.empty()) return;
      const auto name = given.name.empty() ? std::to_string(index + 1) : in_quotes(given.name);
      report(field, fmt::format("check {} {}", name, fault)).check = index;
    };
    const auto& service = workload_.services[index_];
    report_check(Field::whole, fault_of_check(given, in_sidecar_));
    if (service.node) report_check(Field::whole, external::fault_of_check(given, *service.node));
    if (!service.node && has_tls_files(given.probe)) {
      report_check(
          Field::whole,
          "is run by the agent, which takes no TLS files from a check; leave out tls_ca_file, tls_cert_file "
          "and tls_key_file, and set enable_agent_tls_for_checks in the agent's configuration");
    }
    if (given.id.empty()) return;
    auto fault = fault_of_chosen_id(given.id.str(), service);
    if (!check_ids_.insert(lowercase(given.id.str())).second)
      fault = "is used twice; each check needs its own";
    if (!fault.empty())
      report_check(Field::id, fmt::format("has the ID {}, which {}", in_quotes(given.id.str()), fault));
  }

  const Workload& workload_;
  std::vector<Violation> found_;
  std::size_t index_{};
  bool in_sidecar_{};
  std::set<std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>> identities_;
  std::map<std::string, ServiceId> service_ids_;
  std::set<std::string> check_ids_;
};

}  // namespace

std::vector<Violation> validate(const Workload& workload) {
  auto found = Validator{workload}.run();
  add_mesh_problems(workload, MeshProblem::Severity::error, found);
  return found;
}

std::vector<Violation> warnings_of(const Workload& workload) {
  std::vector<Violation> found;
  const auto check_source = [&](const Service& service, std::size_t index, bool in_sidecar) {
    const auto source = service.meta.find(marks::source_key);
    if (source == service.meta.end() || source->second == marks::source) return;
    found.push_back(violation_in(
        workload, index, in_sidecar, Field::meta,
        fmt::format("meta key {} is overwritten with {}, which marks the services that consul-sync manages",
                    in_quotes(marks::source_key), in_quotes(marks::source))));
    found.back().key = marks::source_key;
  };
  for (std::size_t i = 0; i < workload.services.size(); ++i) {
    const auto& service = workload.services[i];
    check_source(service, i, false);
    if (service.sidecar) check_source(*service.sidecar, i, true);
    for (std::size_t k = 0; service.node && k < service.checks.size(); ++k) {
      if (service.checks[k].deregister_critical_after == Duration::zero() ||
          external::asks_for_esm(service.node->meta))
        continue;
      found.push_back(violation_in(
          workload, i, false, Field::whole,
          "deregister_critical_service_after has no effect: a declared external service stays registered"));
      found.back().check = k;
    }
  }
  add_mesh_problems(workload, MeshProblem::Severity::warning, found);
  return found;
}

Result<> validate(const Owner& owner) {
  if (owner.empty())
    return fail(Error::Kind::invalid, "an owner is needed, to tell our services from others'");
  if (owner.str().size() > marks::max_value_bytes) {
    return fail(Error::Kind::invalid,
                fmt::format("the owner is {} bytes long, and Consul stores {}; give a shorter one",
                            owner.str().size(), marks::max_value_bytes));
  }
  return {};
}

}  // namespace consul_sync
