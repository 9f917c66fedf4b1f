#include "front/decode.h"

#include <utility>

#include "front/fields.h"
#include "model/words.h"

namespace consul_sync::mocks {
namespace {

template <class Enum>
void read_word(Fields& fields, std::string_view key, Enum& into) {
  std::string word;
  fields.read(key, word);
  const auto value = from_word<Enum>(word);
  if (!value) throw BadBody{"Invalid " + std::string{key} + ": " + in_quotes(word)};
  into = *value;
}

/// A check's body has the fields of every type side by side.
struct AllProbes {
  HttpProbe http;
  TcpProbe tcp;
  UdpProbe udp;
  GrpcProbe grpc;
  H2PingProbe h2;
  TtlProbe ttl;
  AgentScriptProbe script;
  AliasProbe alias;
  OsServiceProbe os;

  void read(Fields& fields, bool is_current) {
    fields.read("HTTP", http.url)
        .read("Method", http.method)
        .read("Header", http.headers)
        .read("Body", http.body);
    fields.read("TCP", tcp.target).read("GRPC", grpc.target).read("GRPCUseTLS", grpc.use_tls);
    fields.read("TLSSkipVerify", http.tls.skip_verify).read("TTL", ttl.ttl);
    fields.read("Args", script.args).read("ScriptArgs", script.args).read("Shell", script.shell);
    fields.read("DockerContainerID", script.docker_container_id);
    fields.read("AliasService", alias.service).read("AliasNode", alias.node);
    if (is_current) {
      fields.read("TLSServerName", http.tls.server_name).read("DisableRedirects", http.disable_redirects);
      fields.read("TCPUseTLS", tcp.use_tls).read("UDP", udp.target).read("OSService", os.name);
      fields.read("H2PING", h2.target).read("H2PingUseTLS", h2.use_tls);
    }
    tcp.tls = grpc.tls = h2.tls = http.tls;
  }

  [[nodiscard]] Probe without_ttl() const {
    if (!grpc.target.empty()) return grpc;
    if (!http.url.empty()) return http;
    if (!tcp.target.empty()) return tcp;
    if (!udp.target.empty()) return udp;
    if (!h2.target.empty()) return h2;
    if (!os.name.empty()) return os;
    if (!script.args.empty()) return script;
    if (alias != AliasProbe{}) return alias;
    return TtlProbe{};
  }

  [[nodiscard]] Probe chosen() const {
    auto probe = without_ttl();
    if (std::holds_alternative<TtlProbe>(probe)) return ttl;
    if (ttl.ttl > Duration::zero()) throw BadBody{"Invalid check: Interval and TTL cannot both be specified"};
    return probe;
  }
};

class BodyReader {
 public:
  explicit BodyReader(Profile profile) : is_current_(profile == Profile::current) {}

  [[nodiscard]] Check check(Fields& fields, std::string_view id_key) const {
    Check check;
    std::string status;
    fields.read(id_key, check.id).read("Name", check.name).read("Notes", check.notes).read("Status", status);
    fields.read("Interval", check.interval).read("Timeout", check.timeout);
    fields.read("SuccessBeforePassing", check.success_before_passing);
    fields.read("FailuresBeforeCritical", check.failures_before_critical);
    fields.read("OutputMaxSize", check.output_max_size);
    fields.read("DeregisterCriticalServiceAfter", check.deregister_critical_after);
    if (is_current_) fields.read("FailuresBeforeWarning", check.failures_before_warning);

    AllProbes probes;
    probes.read(fields, is_current_);
    check.probe = probes.chosen();
    check.initial_status = from_word<Health>(status);
    if (!status.empty() && !check.initial_status) {
      throw BadBody{"Status for checks must 'passing', 'warning', 'critical'"};
    }
    return check;
  }

  void service(Fields& fields, Service& into) const {
    fields.read("ID", into.id).read("Name", into.name).read("Address", into.address).read("Port", into.port);
    fields.read("Tags", into.tags)
        .read("Meta", into.meta)
        .read("EnableTagOverride", into.enable_tag_override);
    std::string token;
    fields.read("Token", token);
    into.token = Secret{token};  // The agent uses only a sidecar's. The parent's comes with the request.
    read_word(fields, "Kind", into.kind);
    for (const auto& item : fields.take("TaggedAddresses").items()) {
      auto& at = into.tagged_addresses[item.key()];
      Fields::whole(item.value(),
                    [&](Fields& part) { part.read("Address", at.address).read("Port", at.port); });
    }
    fields.nested("Weights", [&](Fields& part) {
      into.weights = {0, 0};
      part.read("Passing", into.weights.passing).read("Warning", into.weights.warning);
    });
    fields.nested("Proxy", [&](Fields& part) { into.proxy = proxy(part); });
    if (is_current_) newer_fields(fields, into);

    fields.nested("Check", [&](Fields& part) {
      auto single = check(part, "CheckID");
      if (single != Check{.probe = TtlProbe{}}) into.checks.push_back(std::move(single));
    });
    fields.each("Checks", [&](Fields& part) { into.checks.push_back(check(part, "CheckID")); });

    // This is the only object in which Consul ignores unknown keys.
    Fields{fields.take("Connect")}
        .read("Native", into.connect_native)
        .nested("SidecarService", [&](Fields& part) {
          into.sidecar = Service{};
          service(part, *into.sidecar);
          if (!into.sidecar->id.empty()) {
            throw BadBody{"A SidecarService cannot specify an ID as this is managed by the agent"};
          }
        });
  }

 private:
  static void newer_fields(Fields& fields, Service& into) {
    fields.read("SocketPath", into.socket_path);
    fields.each("Ports", [&](Fields& part) {
      auto& port = into.ports.emplace_back();
      part.read("Name", port.name).read("Port", port.port).read("Default", port.is_default);
    });
    fields.nested("Locality", [&](Fields& part) {
      into.locality = Locality{};
      part.read("Region", into.locality->region).read("Zone", into.locality->zone);
    });
  }

  static void mesh_gateway(Fields& fields, MeshGatewayMode& into) {
    fields.nested("MeshGateway", [&](Fields& part) { read_word(part, "Mode", into); });
  }

  [[nodiscard]] Upstream upstream(Fields& fields) const {
    Upstream into;
    fields.read("DestinationName", into.destination_name)
        .read("DestinationNamespace", into.destination_namespace);
    fields.read("LocalBindAddress", into.local_bind_address).read("LocalBindPort", into.local_bind_port);
    fields.read("Datacenter", into.datacenter).read("Config", into.config);
    read_word(fields, "DestinationType", into.destination_type);
    mesh_gateway(fields, into.mesh_gateway);
    if (!is_current_) return into;
    fields.read("DestinationPartition", into.destination_partition)
        .read("DestinationPeer", into.destination_peer);
    fields.read("LocalBindSocketPath", into.local_bind_socket_path);
    fields.read("DestinationPort", into.destination_port);
    fields.read("LocalBindSocketMode", into.local_bind_socket_mode);
    return into;
  }

  [[nodiscard]] Proxy proxy(Fields& fields) const {
    Proxy into;
    fields.read("DestinationServiceName", into.destination_service_name);
    fields.read("DestinationServiceID", into.destination_service_id).read("Config", into.config);
    fields.read("LocalServiceAddress", into.local_service_address)
        .read("LocalServicePort", into.local_service_port);
    fields.each("Upstreams", [&](Fields& part) { into.upstreams.push_back(upstream(part)); });
    mesh_gateway(fields, into.mesh_gateway);
    fields.nested("Expose", [&](Fields& expose) {
      expose.read("Checks", into.expose_checks).each("Paths", [&](Fields& part) {
        auto& path = into.exposed_paths.emplace_back();
        part.read("Path", path.path).read("Protocol", path.protocol);
        part.read("LocalPathPort", path.local_path_port).read("ListenerPort", path.listener_port);
      });
    });
    if (!is_current_) return into;
    read_word(fields, "Mode", into.mode);
    fields.read("LocalServiceSocketPath", into.local_service_socket_path);
    fields.read("EnvoyExtensions", into.envoy_extensions).read("AccessLogs", into.access_logs);
    fields.nested("TransparentProxy", [&](Fields& part) {
      part.read("OutboundListenerPort", into.outbound_listener_port)
          .read("DialedDirectly", into.dialed_directly);
    });
    return into;
  }

  bool is_current_;
};

}  // namespace

Answer<> decode_service(const std::string& body, Profile profile, Service& service) {
  return decoded(body, [&](Fields& fields) { BodyReader{profile}.service(fields, service); });
}

Answer<> decode_check(const std::string& body, Profile profile, ServiceId& service, Check& check) {
  return decoded(body, [&](Fields& fields) {
    fields.read("ServiceID", service).take("Token");
    check = BodyReader{profile}.check(fields, "ID");
  });
}

Answer<> decode_check_update(const std::string& body, Health& health, std::string& output) {
  return decoded(body, [&](Fields& fields) { read_word(fields.read("Output", output), "Status", health); });
}

}  // namespace consul_sync::mocks
