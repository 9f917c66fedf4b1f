#pragma once

#include <chrono>
#include <random>
#include <string>
#include <vector>

#include "base/host_port.h"
#include "consul_sync/workload.h"

namespace consul_sync::testing {

/// Makes services of every kind from a seed. Many break one of the rules of Consul's service mesh.
class ServiceGenerator {
 public:
  /// Every probe of a generated service goes to `127.0.0.1:probed_port`.
  ServiceGenerator(unsigned seed, int probed_port) : random_(seed), probed_port_(probed_port) {}

  Service next() {
    using enum ServiceKind;
    // Half of the services keep to the fields that Consul 1.7 knows.
    uses_newer_fields_ = one_in(2);
    auto service = common_fields();
    service.name = "web";
    service.kind = pick<ServiceKind>({typical, typical, typical, connect_proxy, connect_proxy, mesh_gateway,
                                      terminating_gateway, ingress_gateway, api_gateway});
    if (one_in(2)) service.id = "web-1";
    if (!one_in(8)) service.port = 8080;
    if (newer(service.kind == typical ? 3 : 15)) {
      service.ports = {{"http", 80, !one_in(8)},
                       {pick<std::string>({"a", "a", "a", "http", ""}), 80, one_in(8)}};
      if (!one_in(10)) service.port = 0;
    }
    if (newer(6)) service.socket_path = "/run/web.sock";
    if (newer(service.kind == mesh_gateway ? 2 : 30)) service.meta["consul-wan-federation"] = "1";
    service.connect_native = one_in(8);
    if (service.kind == connect_proxy || one_in(8)) {
      service.proxy = proxy();
      if (!one_in(10)) service.proxy->destination_service_name = one_in(20) ? "*" : "db";
    } else if (service.kind != typical && one_in(2)) {
      service.proxy = Proxy{.config = {R"({"connect_timeout_ms": 1.5})"}};
    }
    if (one_in(service.kind == typical ? 2 : 10)) service.sidecar = sidecar();
    return service;
  }

 private:
  bool one_in(unsigned n) { return random_() % n == 0; }
  bool newer(unsigned n) { return uses_newer_fields_ && one_in(n); }

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  Service common_fields() {
    Service service;
    if (one_in(2)) service.address = "127.0.0.1";
    if (one_in(2)) service.tags = {"b", pick<std::string>({"a", "b", "", "日本"})};
    if (one_in(2)) service.meta = {{"version", pick<std::string>({"", "1"})}};
    if (one_in(5))
      service.tagged_addresses[pick<std::string>({"wan", "lan_ipv4"})] = {"192.0.2.1", pick<int>({0, 443})};
    if (one_in(5)) service.weights = {5, pick<int>({0, 2})};
    if (one_in(10)) service.consul_namespace = service.partition = "default";
    if (newer(4)) service.locality = Locality{"eu", pick<std::string>({"", "eu-a"})};
    service.enable_tag_override = one_in(5);
    while (one_in(3)) service.checks.push_back(check());
    return service;
  }

  Check check() {
    constexpr std::chrono::hours long_time{1};
    const auto target = host_and_port("127.0.0.1", probed_port_);
    if (one_in(2)) return {.name = pick<std::string>({"", "up"}), .probe = TtlProbe{long_time}};
    if (newer(3)) return {.probe = H2PingProbe{target}, .interval = long_time};
    return {.probe = pick<Probe>({TcpProbe{target}, HttpProbe{"http://" + target}, GrpcProbe{target},
                                  LocalScriptProbe{{"true"}}}),
            .interval = long_time};
  }

  Service sidecar() {
    auto service = common_fields();
    // The agent probes the port of a sidecar that has no checks.
    if (service.checks.empty() || one_in(2)) service.port = probed_port_;
    if (one_in(5)) service.name = "envoy";
    if (!one_in(3)) service.proxy = proxy();
    service.connect_native = one_in(30);
    return service;
  }

  Proxy proxy() {
    using enum MeshGatewayMode;
    Proxy made;
    if (one_in(4)) made.local_service_port = 81;
    if (one_in(4)) made.config = {R"({"protocol": "http", "nested": {"list": [1, 2.5, null]}})"};
    made.mesh_gateway = pick<MeshGatewayMode>({unset, unset, local, none});
    if (newer(2)) made.mode = ProxyMode::transparent;
    if (newer(10)) made.local_service_socket_path = "/run/local.sock";
    if (newer(20)) made.envoy_extensions = {R"([{"Name": "builtin/lua"}])"};
    while (made.upstreams.size() < 3 && one_in(2)) made.upstreams.push_back(upstream());
    while (made.exposed_paths.size() < 2 && one_in(4)) {
      made.exposed_paths.push_back({pick<std::string>({"/a", "/b", "/c", "/d", ""}), 80,
                                    pick<int>({1, 2, 3, 4, 0}),
                                    pick<std::string>({"", "", "http", "HTTP2", "tcp"})});
    }
    return made;
  }

  Upstream upstream() {
    Upstream made{pick<std::string>({"a", "b", "c", "d", "e"}), pick<int>({1, 2, 3, 4, 5, 6, 0})};
    if (one_in(30)) made.destination_name = "*";
    if (one_in(4)) made.local_bind_address = pick<std::string>({"127.0.0.1", "127.0.0.2"});
    if (one_in(4)) made.datacenter = "dc2";
    if (one_in(8)) made.destination_type = Upstream::Type::prepared_query;
    if (newer(made.local_bind_port == 0 ? 1 : 15)) made.local_bind_socket_path = "/run/upstream.sock";
    if (newer(5)) made.destination_peer = "peer";
    if (newer(20)) made.destination_port = "grpc";
    return made;
  }

  std::mt19937 random_;
  int probed_port_;
  bool uses_newer_fields_{};
};

}  // namespace consul_sync::testing
