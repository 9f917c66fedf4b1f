#pragma once

#include <string>
#include <vector>

#include "consul_sync/types.h"

namespace consul_sync {

/// JSON that Consul passes on to the proxy unread. Empty means unset.
struct OpaqueJson {
  std::string text{};
  bool operator==(const OpaqueJson&) const = default;
};

enum class MeshGatewayMode { unset, none, local, remote };
enum class ProxyMode { unset, direct, transparent };

struct Upstream {
  enum class Type { service, prepared_query };

  std::string destination_name{};
  int local_bind_port{};
  std::string local_bind_address{};
  std::string local_bind_socket_path{};
  std::string local_bind_socket_mode{};
  Type destination_type{Type::service};
  std::string destination_namespace{};
  std::string destination_partition{};
  std::string destination_peer{};
  std::string datacenter{};
  MeshGatewayMode mesh_gateway{};
  OpaqueJson config{};
  /// The name of one of the destination's ports. It needs Consul Enterprise 2.0.
  std::string destination_port{};
  bool operator==(const Upstream&) const = default;
};

struct ExposedPath {
  std::string path{};
  int local_path_port{};
  int listener_port{};
  std::string protocol{};
  bool operator==(const ExposedPath&) const = default;
};

/// The `Proxy` of a Connect proxy or gateway.
struct Proxy {
  std::string destination_service_name{};
  ServiceId destination_service_id{};
  std::string local_service_address{};
  int local_service_port{};
  std::string local_service_socket_path{};
  std::vector<Upstream> upstreams{};
  bool expose_checks{};
  std::vector<ExposedPath> exposed_paths{};
  MeshGatewayMode mesh_gateway{};
  ProxyMode mode{};
  int outbound_listener_port{};  ///< For the transparent mode.
  bool dialed_directly{};        ///< For the transparent mode.
  OpaqueJson config{};
  OpaqueJson envoy_extensions{};
  OpaqueJson access_logs{};
  bool operator==(const Proxy&) const = default;
};

}  // namespace consul_sync
