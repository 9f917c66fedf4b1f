#include "model/body.h"

#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

#include "model/duration.h"
#include "model/words.h"

namespace consul_sync {
namespace {

using Json = nlohmann::json;

/// A JSON object that leaves out whatever is empty, zero or false. Keys come out sorted, and the digest
/// relies on that.
class Body {
 public:
  Body& put(const char* key, std::string_view text) { return text.empty() ? *this : always(key, text); }
  Body& put(const char* key, int number) { return number == 0 ? *this : always(key, number); }
  Body& put(const char* key, bool flag) { return flag ? always(key, true) : *this; }
  Body& put(const char* key, Duration duration) {
    return duration == Duration::zero() ? *this : always(key, format_duration(duration));
  }
  Body& put(const char* key, Body& nested) { return put_all(key, nested.take()); }
  Body& put(const char* key, const OpaqueJson& opaque) {
    return opaque.text.empty() ? *this : put_all(key, Json::parse(opaque.text));
  }
  Body& put_all(const char* key, Json items) { return items.empty() ? *this : always(key, std::move(items)); }

  template <class Item, class Encode>
  Body& put_each(const char* key, const std::vector<Item>& items, Encode encode) {
    for (const auto& item : items) json_[key].push_back(encode(item));
    return *this;
  }

  Body& always(const char* key, Json value) {
    json_[key] = std::move(value);
    return *this;
  }

  Json take() { return std::move(json_); }

 private:
  Json json_ = Json::object();
};

struct ProbeFields {
  Body& body;

  void tls(const ProbeTls& options) const {
    body.put("TLSServerName", options.server_name).put("TLSSkipVerify", options.skip_verify);
  }

  void operator()(const HttpProbe& probe) const {
    body.put("HTTP", probe.url).put("Method", probe.method).put_all("Header", probe.headers);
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
    body.put_all("Args", probe.args)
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

Json check_json(const Check& check, const char* id_key) {
  Body body;
  body.put(id_key, check.id.str()).put("Name", check.name).put("Notes", check.notes);
  std::visit(ProbeFields{body}, check.probe);
  if (const auto ttl = ttl_of(check)) {
    body.put("TTL", *ttl);
  } else {
    body.put("Interval", check.interval);
  }
  if (check.initial_status) body.put("Status", to_word(*check.initial_status));
  return body.put("Timeout", check.timeout)
      .put("SuccessBeforePassing", check.success_before_passing)
      .put("FailuresBeforeWarning", check.failures_before_warning)
      .put("FailuresBeforeCritical", check.failures_before_critical)
      .put("OutputMaxSize", check.output_max_size)
      .put("DeregisterCriticalServiceAfter", check.deregister_critical_after)
      .take();
}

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

Json proxy_json(const Proxy& proxy) {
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
      .put("AccessLogs", proxy.access_logs)
      .take();
}

Json named_port_json(const NamedPort& port) {
  return Body{}.put("Name", port.name).put("Port", port.port).put("Default", port.is_default).take();
}

// Without the ID, which a sidecar may not be given.
Json service_json(const Service& service) {
  Body body;
  body.put("Name", service.name)
      .put("Kind", to_word(service.kind))
      .put("Address", service.address)
      .put("Port", service.port)
      .put("SocketPath", service.socket_path)
      .put_each("Ports", service.ports, named_port_json)
      .put_all("Tags", service.tags)
      .put_all("Meta", service.meta)
      .put("EnableTagOverride", service.enable_tag_override)
      .put("Namespace", service.consul_namespace)
      .put("Partition", service.partition)
      .put_each("Checks", service.checks, [](const Check& check) { return check_json(check, "CheckID"); });

  Json tagged;
  for (const auto& [tag, at] : service.tagged_addresses) {
    tagged[tag] = Body{}.put("Address", at.address).put("Port", at.port).take();
  }
  body.put_all("TaggedAddresses", std::move(tagged));
  if (service.weights != Weights{}) {
    body.put("Weights",
             Body{}.always("Passing", service.weights.passing).always("Warning", service.weights.warning));
  }
  if (service.locality) {
    body.put("Locality", Body{}.put("Region", service.locality->region).put("Zone", service.locality->zone));
  }
  if (service.proxy) body.put_all("Proxy", proxy_json(*service.proxy));

  Body connect;
  if (service.sidecar) connect.always("SidecarService", service_json(*service.sidecar));
  return body.put("Connect", connect.put("Native", service.connect_native)).take();
}

template <class Build>
Result<std::string> serialised(Build build) {
  try {
    return build().dump();
  } catch (const Json::parse_error& error) {
    return fail(Error::Kind::invalid,
                "its proxy configuration is not JSON, at byte " + std::to_string(error.byte));
  } catch (const Json::type_error&) {
    return fail(Error::Kind::invalid, "it holds text that is not UTF-8, which the agent would alter");
  }
}

}  // namespace

Result<std::string> register_body(const Service& service) {
  return serialised([&] {
    auto json = service_json(service);
    if (!service.id.empty()) json["ID"] = service.id.str();
    return json;
  });
}

Result<std::string> register_body(const ServiceId& service, const Check& check) {
  return serialised([&] {
    auto json = check_json(check, "ID");
    json["ServiceID"] = service.str();
    return json;
  });
}

std::string ttl_update_body(Health health, const std::string& output) {
  return Json{{"Status", to_word(health)}, {"Output", output}}.dump(-1, ' ', false,
                                                                    Json::error_handler_t::replace);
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
