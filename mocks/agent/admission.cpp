#include "agent/admission.h"

#include <algorithm>
#include <utility>

#include <arpa/inet.h>
#include <fmt/format.h>

#include "agent/first_of.h"
#include "agent/mesh_admission.h"
#include "base/host_port.h"
#include "base/overloaded.h"
#include "model/body.h"
#include "model/tenancy.h"

namespace consul_sync::mocks {
namespace {

const char* field_newer_than_1_7(const Check& check) {
  const auto of_tls = [](const ProbeTls& tls) { return tls.server_name.empty() ? nullptr : "TLSServerName"; };
  if (check.failures_before_warning != 0) return "FailuresBeforeWarning";
  return std::visit(
      Overloaded{
          [&](const HttpProbe& probe) {
            return probe.disable_redirects ? "DisableRedirects" : of_tls(probe.tls);
          },
          [&](const TcpProbe& probe) { return probe.use_tls ? "TCPUseTLS" : of_tls(probe.tls); },
          [&](const GrpcProbe& probe) { return of_tls(probe.tls); },
          [](const UdpProbe&) { return "UDP"; },
          [](const H2PingProbe&) { return "H2PING"; },
          [](const OsServiceProbe&) { return "OSService"; },
          [](const auto&) -> const char* { return nullptr; },
      },
      check.probe);
}

const char* field_newer_than_1_7(const Proxy& proxy) {
  for (const auto& upstream : proxy.upstreams) {
    if (const auto* field = first_of({{!upstream.destination_partition.empty(), "DestinationPartition"},
                                      {!upstream.destination_peer.empty(), "DestinationPeer"},
                                      {!upstream.destination_port.empty(), "DestinationPort"},
                                      {!upstream.local_bind_socket_mode.empty(), "LocalBindSocketMode"},
                                      {!upstream.local_bind_socket_path.empty(), "LocalBindSocketPath"}})) {
      return field;
    }
  }
  return first_of({{!proxy.access_logs.text.empty(), "AccessLogs"},
                   {!proxy.envoy_extensions.text.empty(), "EnvoyExtensions"},
                   {!proxy.local_service_socket_path.empty(), "LocalServiceSocketPath"},
                   {proxy.mode != ProxyMode::unset, "Mode"},
                   {proxy.outbound_listener_port != 0 || proxy.dialed_directly, "TransparentProxy"}});
}

const char* field_unknown_to(Profile profile, const Service& service) {
  const bool old = profile == Profile::v1_7;
  const auto* field = first_of({{!same_tenancy(service.consul_namespace, ""), "Namespace"},
                                {!same_tenancy(service.partition, ""), "Partition"},
                                {old && service.locality, "Locality"},
                                {old && !service.ports.empty(), "Ports"},
                                {old && !service.socket_path.empty(), "SocketPath"}});
  return field == nullptr && old && service.proxy ? field_newer_than_1_7(*service.proxy) : field;
}

const char* fault_in_meta_pair(const std::string& key, const std::string& value, bool may_federate) {
  const bool plain = std::ranges::all_of(
      key, [](unsigned char c) { return c == '-' || c == '_' || (c < 0x80 && std::isalnum(c) != 0); });
  return first_of({{key.empty(), "Key cannot be blank"},
                   {!plain, "Key contains invalid characters"},
                   {key.size() > 128, "Key is too long (limit: 128 characters)"},
                   {key.starts_with("consul-") && !(may_federate && key == "consul-wan-federation"),
                    "Key prefix 'consul-' is reserved for internal use"},
                   {value.size() > 512, "Value is too long (limit: 512 characters)"}});
}

Answer<> admit_meta(const Service& service, Profile profile, int status) {
  const auto& meta = service.meta;
  const bool may_federate = profile == Profile::current && service.kind == ServiceKind::mesh_gateway;
  if (meta.size() > 64) return refuse(status, "Invalid Service Meta: more than 64 key/value pairs");
  for (const auto& [key, value] : meta) {
    if (const auto* fault = fault_in_meta_pair(key, value, may_federate)) {
      return refuse(status, fmt::format("Invalid Service Meta: Couldn't load metadata pair ('{}', '{}'): {}",
                                        key, value, fault));
    }
  }
  return {};
}

const char* fault_in_fields(const Service& service) {
  const auto& [passing, warning] = service.weights;
  return first_of({
      {service.name.empty(), "Missing service name"},
      {service.address == "0.0.0.0" || service.address == "::" || service.address == "[::]",
       "Invalid service address"},
      {passing < 1, "Invalid Weights: Passing must be greater than 0"},
      {passing > 65535 || warning < 0 || warning > 65535,
       "Invalid Weights: DNS Weight must be between 0 and 65535"},
      {service.sidecar && service.sidecar->sidecar, "A SidecarService cannot have a nested SidecarService"},
  });
}

Answer<> admit_fields_and_checks(const Service& service, Profile profile) {
  if (const auto* field = field_unknown_to(profile, service)) return refuse(unknown_field(field));
  for (const auto& check : service.checks) {
    if (auto admitted = admit(check, profile); !admitted) return admitted;
  }
  return {};
}

bool is_ip(int family, const std::string& address) {
  in6_addr parsed{};
  return inet_pton(family, address.c_str(), &parsed) == 1;
}

}  // namespace

Refusal unknown_field(std::string_view name) {
  return {400, fmt::format(R"(Request decode failed: json: unknown field "{}")", name)};
}

Answer<> admit(const Check& check, Profile profile) {
  if (const auto* field = profile == Profile::v1_7 ? field_newer_than_1_7(check) : nullptr) {
    return refuse(unknown_field(field));
  }
  const auto ttl = ttl_of(check);
  const bool polls = !ttl && !std::holds_alternative<AliasProbe>(check.probe);
  const auto* fault = first_of({
      {ttl && *ttl <= Duration::zero(), "TTL must be > 0 for TTL checks"},
      {polls && check.interval <= Duration::zero(), "Interval must be > 0 for Script, HTTP, or TCP checks"},
      {check.output_max_size < 0, "MaxOutputMaxSize must be positive"},
      {check.failures_before_warning > check.failures_before_critical,
       "FailuresBeforeWarning can't be higher than FailuresBeforeCritical"},
  });
  if (fault != nullptr) return refuse(400, std::string{"Invalid check: "} + fault);
  return {};
}

Answer<> admit(const Service& service, Profile profile) {
  auto admitted = admit_fields_and_checks(service, profile);
  if (admitted && service.sidecar) admitted = admit_fields_and_checks(*service.sidecar, profile);
  if (!admitted) return admitted;
  if (const auto* fault = fault_in_fields(service)) return refuse(400, fault);
  return admit_to_mesh(service, profile).and_then([&] { return admit_meta(service, profile, 400); });
}

Answer<> admit_late(const Service& service, Profile profile) {
  for (const auto& [tag, at] : service.tagged_addresses) {
    const bool v4 = tag == "lan_ipv4" || tag == "wan_ipv4";
    if ((v4 || tag == "lan_ipv6" || tag == "wan_ipv6") && !is_ip(v4 ? AF_INET : AF_INET6, at.address)) {
      return refuse(
          500, fmt::format(R"(Service tagged address "{}" must be a valid {} address)", tag, tag.substr(4)));
    }
  }
  return admit_meta(service, profile, 500);
}

void fill_in(Service& service) {
  if (service.id.empty()) service.id = service.name;
  for (const auto& named : service.ports) {
    if (named.is_default) service.port = named.port;
  }
  int number = 0;
  for (auto& check : service.checks) {
    ++number;
    if (check.name.empty()) check.name = "Service '" + service.name + "' check";
    if (!check.id.empty()) continue;
    check.id =
        "service:" + service.id.str() + (service.checks.size() > 1 ? ":" + std::to_string(number) : "");
  }
  const bool v4 = is_ip(AF_INET, service.address);
  if (!v4 && !is_ip(AF_INET6, service.address)) return;
  for (const auto* tag : {v4 ? "lan_ipv4" : "lan_ipv6", v4 ? "wan_ipv4" : "wan_ipv6"}) {
    service.tagged_addresses.try_emplace(tag, TaggedAddress{service.address, service.port});
  }
}

ServiceId sidecar_id_of(const ServiceId& parent) { return parent.str() + "-sidecar-proxy"; }

Service sidecar_of(const Service& parent, int port, Profile profile) {
  const auto by_default = []<class T>(T& field, const std::type_identity_t<T>& value) {
    if (field == T{}) field = value;
  };
  auto sidecar = *parent.sidecar;
  sidecar.id = sidecar_id_of(parent.id);
  by_default(sidecar.kind, ServiceKind::connect_proxy);
  by_default(sidecar.name, parent.name + "-sidecar-proxy");
  by_default(sidecar.address, parent.address);
  by_default(sidecar.port, port);
  by_default(sidecar.tags, parent.tags);
  by_default(sidecar.meta, parent.meta);
  by_default(sidecar.proxy, Proxy{});
  by_default(sidecar.proxy->destination_service_name, parent.name);
  by_default(sidecar.proxy->destination_service_id, parent.id);
  auto& proxy = *sidecar.proxy;
  if (proxy.local_service_address.empty() || proxy.local_service_port == 0) {
    by_default(proxy.local_service_socket_path, parent.socket_path);
  }
  if (proxy.local_service_socket_path.empty()) {
    by_default(proxy.local_service_address, "127.0.0.1");
    by_default(proxy.local_service_port, parent.port);
  }
  if (sidecar.checks.empty()) {
    const auto& host = sidecar.address.empty() ? proxy.local_service_address : sidecar.address;
    sidecar.checks = {
        {.name = "Connect Sidecar Listening",
         .probe = TcpProbe{host_and_port(profile == Profile::current ? host : "127.0.0.1", sidecar.port)},
         .interval = std::chrono::seconds{10}},
        {.name = "Connect Sidecar Aliasing " + parent.id.str(), .probe = AliasProbe{parent.id}}};
  }
  return sidecar;
}

}  // namespace consul_sync::mocks
