#include "model/body.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/duration.h"
#include "base/text.h"
#include "model/canonical_json.h"
#include "model/words.h"

namespace consul_sync {
namespace {

using canonical::Json;

Json strings_json(const std::vector<std::string>& texts) {
  return canonical::array(texts, canonical::string);
}

/// A JSON object that leaves out whatever is empty, zero or false.
class Body {
 public:
  Body& put(const char* key, std::string_view text) {
    return text.empty() ? *this : always(key, canonical::string(text));
  }
  Body& put(const char* key, int number) { return number == 0 ? *this : always(key, number); }
  Body& put(const char* key, bool flag) { return flag ? always(key, flag) : *this; }
  Body& put(const char* key, Duration duration) {
    return duration == Duration::zero() ? *this : put(key, format_duration(duration));
  }
  Body& put(const char* key, Body nested) {
    return nested.members_.empty() ? *this : always(key, nested.take());
  }
  Body& put(const char* key, const OpaqueJson& opaque) {
    const auto parsed = opaque.text.empty() ? nlohmann::json{} : nlohmann::json::parse(opaque.text);
    return parsed.empty() ? *this : always(key, Json{parsed.dump()});
  }

  template <class Item, class Encode>
  Body& put_each(const char* key, const std::vector<Item>& items, Encode encode) {
    return items.empty() ? *this : always(key, canonical::array(items, encode));
  }

  template <class Value, class Encode>
  Body& put_each(const char* key, const std::map<std::string, Value>& entries, Encode encode) {
    Body nested;
    for (const auto& [name, value] : entries) nested.always(name, encode(value));
    return put(key, std::move(nested));
  }

  Body& always(std::string_view key, int number) { return always(key, Json{std::to_string(number)}); }
  Body& always(std::string_view key, bool flag) { return always(key, Json{flag ? "true" : "false"}); }
  Body& always(std::string_view key, Json value) {
    constexpr std::size_t enough_for_most = 8;
    members_.reserve(enough_for_most);
    members_.push_back({key, std::move(value)});
    return *this;
  }

  Json take() { return canonical::object(std::move(members_)); }

 private:
  std::vector<canonical::Member> members_;
};

struct ProbeFields {
  Body& body;

  void tls(const ProbeTls& options) const {
    body.put("TLSServerName", options.server_name).put("TLSSkipVerify", options.skip_verify);
  }

  void operator()(const HttpProbe& probe) const {
    body.put("HTTP", probe.url).put("Method", probe.method).put_each("Header", probe.headers, strings_json);
    body.put("Body", probe.body).put("DisableRedirects", probe.disable_redirects);
    tls(probe.tls);
  }
  void operator()(const TcpProbe& probe) const {
    body.put("TCP", probe.target).put("TCPUseTLS", probe.use_tls);
    tls(probe.tls);
  }
  void operator()(const UdpProbe& probe) const { body.put("UDP", probe.target); }
  void operator()(const GrpcProbe& probe) const {
    body.put("GRPC", probe.target).put("GRPCUseTLS", probe.use_tls);
    tls(probe.tls);
  }
  void operator()(const H2PingProbe& probe) const {
    // The one flag whose default is true.
    body.put("H2PING", probe.target).always("H2PingUseTLS", probe.use_tls);
    tls(probe.tls);
  }
  void operator()(const AgentScriptProbe& probe) const {
    body.put_each("Args", probe.args, canonical::string)
        .put("DockerContainerID", probe.docker_container_id)
        .put("Shell", probe.shell);
  }
  void operator()(const AliasProbe& probe) const {
    body.put("AliasService", probe.service.str()).put("AliasNode", probe.node.str());
  }
  void operator()(const OsServiceProbe& probe) const { body.put("OSService", probe.name); }
  void operator()(const TtlProbe& /*only a TTL*/) const {}
  void operator()(const LocalScriptProbe& /*only a TTL*/) const {}
};

// Without the ID, whose key depends on the endpoint.
Body check_body(const Check& check) {
  Body body;
  body.put("Name", check.name).put("Notes", check.notes);
  std::visit(ProbeFields{body}, check.probe);
  if (const auto ttl = ttl_of(check)) {
    body.put("TTL", *ttl);
  } else {
    body.put("Interval", check.interval);
  }
  if (check.initial_status) body.put("Status", to_word(*check.initial_status));
  body.put("Timeout", check.timeout)
      .put("SuccessBeforePassing", check.success_before_passing)
      .put("FailuresBeforeWarning", check.failures_before_warning)
      .put("FailuresBeforeCritical", check.failures_before_critical)
      .put("OutputMaxSize", check.output_max_size)
      .put("DeregisterCriticalServiceAfter", check.deregister_critical_after);
  return body;
}

Json inline_check_json(const Check& check) { return check_body(check).put("CheckID", check.id.str()).take(); }

Json upstream_json(const Upstream& upstream) {
  Body body;
  if (upstream.destination_type != Upstream::Type::service) {
    body.put("DestinationType", to_word(upstream.destination_type));
  }
  return body.put("DestinationName", upstream.destination_name)
      .put("DestinationNamespace", upstream.destination_namespace)
      .put("DestinationPartition", upstream.destination_partition)
      .put("DestinationPeer", upstream.destination_peer)
      .put("Datacenter", upstream.datacenter)
      .put("LocalBindAddress", upstream.local_bind_address)
      .put("LocalBindPort", upstream.local_bind_port)
      .put("LocalBindSocketPath", upstream.local_bind_socket_path)
      .put("LocalBindSocketMode", upstream.local_bind_socket_mode)
      .put("MeshGateway", Body{}.put("Mode", to_word(upstream.mesh_gateway)))
      .put("Config", upstream.config)
      .take();
}

Json exposed_path_json(const ExposedPath& exposed) {
  return Body{}
      .put("Path", exposed.path)
      .put("LocalPathPort", exposed.local_path_port)
      .put("ListenerPort", exposed.listener_port)
      .put("Protocol", exposed.protocol)
      .take();
}

Body proxy_body(const Proxy& proxy) {
  return Body{}
      .put("DestinationServiceName", proxy.destination_service_name)
      .put("DestinationServiceID", proxy.destination_service_id.str())
      .put("LocalServiceAddress", proxy.local_service_address)
      .put("LocalServicePort", proxy.local_service_port)
      .put("LocalServiceSocketPath", proxy.local_service_socket_path)
      .put_each("Upstreams", proxy.upstreams, upstream_json)
      .put(
          "Expose",
          Body{}.put("Checks", proxy.expose_checks).put_each("Paths", proxy.exposed_paths, exposed_path_json))
      .put("MeshGateway", Body{}.put("Mode", to_word(proxy.mesh_gateway)))
      .put("Mode", to_word(proxy.mode))
      .put("TransparentProxy", Body{}
                                   .put("OutboundListenerPort", proxy.outbound_listener_port)
                                   .put("DialedDirectly", proxy.dialed_directly))
      .put("Config", proxy.config)
      .put("EnvoyExtensions", proxy.envoy_extensions)
      .put("AccessLogs", proxy.access_logs);
}

Json named_port_json(const NamedPort& port) {
  return Body{}.put("Name", port.name).put("Port", port.port).put("Default", port.is_default).take();
}

Json tagged_address_json(const TaggedAddress& at) {
  return Body{}.put("Address", at.address).put("Port", at.port).take();
}

// Without the ID, which a sidecar may not be given.
Body service_body(const Service& service) {
  Body body;
  body.put("Name", service.name)
      .put("Kind", to_word(service.kind))
      .put("Address", service.address)
      .put("Port", service.port)
      .put("SocketPath", service.socket_path)
      .put_each("Ports", service.ports, named_port_json)
      .put_each("TaggedAddresses", service.tagged_addresses, tagged_address_json)
      .put_each("Tags", service.tags, canonical::string)
      .put_each("Meta", service.meta, canonical::string)
      .put("EnableTagOverride", service.enable_tag_override)
      .put("Namespace", service.consul_namespace)
      .put("Partition", service.partition)
      .put_each("Checks", service.checks, inline_check_json);
  if (service.weights != Weights{}) {
    body.put("Weights",
             Body{}.always("Passing", service.weights.passing).always("Warning", service.weights.warning));
  }
  if (service.locality) {
    body.put("Locality", Body{}.put("Region", service.locality->region).put("Zone", service.locality->zone));
  }
  if (service.proxy) body.put("Proxy", proxy_body(*service.proxy));

  Body connect;
  if (service.sidecar) connect.always("SidecarService", service_body(*service.sidecar).take());
  body.put("Connect", connect.put("Native", service.connect_native));
  return body;
}

template <class Build>
Result<std::string> checked(Build build) {
  try {
    auto json = build();
    if (is_utf8(json.text)) return std::move(json.text);
    return fail(Error::Kind::invalid, "it holds text that is not UTF-8, which the agent would alter");
  } catch (const nlohmann::json::parse_error& error) {
    return fail(Error::Kind::invalid,
                "its proxy configuration is not JSON, at byte " + std::to_string(error.byte));
  } catch (const nlohmann::json::out_of_range&) {
    return fail(Error::Kind::invalid, "its proxy configuration holds a number that is too large");
  }
}

}  // namespace

Result<std::string> register_body(const Service& service) {
  return checked([&] { return service_body(service).put("ID", service.id.str()).take(); });
}

Result<std::string> register_body(const ServiceId& service, const Check& check) {
  return checked(
      [&] { return check_body(check).put("ID", check.id.str()).put("ServiceID", service.str()).take(); });
}

std::string ttl_update_body(Health health, const std::string& output) {
  const nlohmann::json body{{"Status", to_word(health)}, {"Output", output}};
  return body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<Duration> ttl_of(const Check& check) {
  // Nomad's allowance for a script's report to arrive.
  constexpr std::chrono::seconds script_slack{31};
  if (const auto* probe = std::get_if<TtlProbe>(&check.probe)) return probe->ttl;
  if (std::holds_alternative<LocalScriptProbe>(check.probe)) {
    return std::min<Duration>(check.interval, Duration::max() - script_slack) + script_slack;
  }
  return {};
}

}  // namespace consul_sync
