#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/check.h"
#include "consul_sync/proxy.h"
#include "consul_sync/types.h"

namespace consul_sync {

using Tags = std::vector<std::string>;
using Meta = std::map<std::string, std::string>;

enum class ServiceKind {
  typical,
  connect_proxy,
  mesh_gateway,
  terminating_gateway,
  ingress_gateway,
  api_gateway
};

struct TaggedAddress {
  std::string address{};
  int port{};
  bool operator==(const TaggedAddress&) const = default;
};

struct Weights {
  int passing{1};
  int warning{1};
  bool operator==(const Weights&) const = default;
};

struct NamedPort {
  std::string name{};
  int port{};
  bool is_default{};
  bool operator==(const NamedPort&) const = default;
};

struct Locality {
  std::string region{};
  std::string zone{};
  bool operator==(const Locality&) const = default;
};

/// The tags and meta that a service has while its workload is a canary. If one is empty, the usual value
/// stays.
struct Canary {
  Tags tags{};
  Meta meta{};
  bool operator==(const Canary&) const = default;
};

/// Tags, meta and weights that a service has only while a probe succeeds. A `Syncer` runs an HTTP probe
/// itself. A program that runs the probe gives each result to `Registrar::update_role`.
struct Role {
  std::string name{};  ///< By default its first tag, or else `role-1`, `role-2` and so on.
  Tags tags{};         ///< These are added to the service's own.
  Meta meta{};         ///< These and the weights replace the service's own, and those of earlier roles.
  std::optional<Weights> weights{};
  Probe probe{};  ///< An `HttpProbe` or a `LocalScriptProbe`.
  Duration interval{std::chrono::seconds{1}};
  Duration timeout{};  ///< By default the interval, but between 1 and 5 seconds.
  int successes{1};    ///< The role is granted after this many successes in a row.
  bool operator==(const Role&) const = default;
};

/// A node that has no agent, and exists only in the catalog.
struct ExternalNode {
  NodeName name{};
  std::string address{};
  Meta meta{};
  std::map<std::string, std::string> tagged_addresses{};
  bool skip_update{};        ///< If the node exists, it is left as it is. It then needs no address here.
  std::string datacenter{};  ///< If this is set, the service is refused in any other datacenter.
  bool operator==(const ExternalNode&) const = default;
};

/// One service. Whatever is left empty or zero is not sent.
struct Service {
  std::string name{};
  int port{};
  Tags tags{};
  std::string address{};  ///< Empty means the node's address. IPv6 is written without brackets.
  Meta meta{};
  std::vector<Check> checks{};
  std::map<std::string, TaggedAddress> tagged_addresses{};
  Weights weights{};
  bool enable_tag_override{};
  Boxed<Canary> canary{};

  ServiceKind kind{};
  Boxed<Proxy> proxy{};
  bool connect_native{};
  Boxed<Service> sidecar{};  ///< The agent fills in what this leaves out, and chooses its ID.

  std::string socket_path{};
  std::vector<NamedPort> ports{};  ///< In place of `port`, from Consul 1.22.
  Boxed<Locality> locality{};
  std::string consul_namespace{};
  std::string partition{};

  /// The service's ID is a hash of the owner, the workload's ID, the name and these three fields.
  /// An alias check or a proxy may name another service of the same workload by its key.
  std::string task{};
  std::string port_label{};
  std::string key{};
  /// Normally left empty. Set it where other programs must know the ID beforehand.
  ServiceId id{};

  Secret token{};        ///< Replaces the connection's token for this service. A sidecar may have its own.
  std::string origin{};  ///< Where it was declared, for messages: `web.hcl:12:3`.

  std::vector<Role> roles{};  ///< A service with roles always gets a lease, of 15 seconds by default.
  /// Set for an external service. Only a `Syncer` with a `CatalogConfig` registers those.
  Boxed<ExternalNode> node{};

  bool operator==(const Service&) const = default;
};

/// Services that come and go together, such as those of one allocation.
struct Workload {
  WorkloadId id{};
  std::vector<Service> services{};
  bool canary{};
  /// The name of the file or container that declares it, if any. Its services get this as `sync-source`.
  std::string source{};
  bool operator==(const Workload&) const = default;
};

}  // namespace consul_sync
