#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/fields/places.h"
#include "config/jobspec/constraint.h"
#include "consul_sync/workload.h"

// The parts of a job that bear on its services, after HCL's evaluation and before a node fills in `${...}`.

namespace consul_sync::jobspec {

using fields::Text;

/// Meta or environment, by the name of the variable that each entry sets.
/// What could not be evaluated is an error only for a service that refers to it.
struct Settings {
  std::map<std::string, hcl::Outcome<Text>, std::less<>> values{};
  std::optional<hcl::Diagnostic> fault{};  ///< Of the map as a whole.
};

inline constexpr int highest_port = 65535;

struct PortSpec {
  Text label{};
  int fixed{};  ///< 0 for a dynamic port.
  int to{};     ///< The port inside the allocation; 0 for the same.
};

struct NetworkSpec {
  std::string mode{};
  std::vector<PortSpec> ports{};

  [[nodiscard]] bool is_isolated() const { return mode == "bridge" || mode.starts_with("cni/"); }
};

enum class AddressMode { automatic, host, driver, alloc };

struct CheckSpec {
  enum class Type { http, tcp, grpc, script };

  Type type{};
  Text name{};
  Duration interval{};
  Duration timeout{};
  int success_before_passing{};
  int failures_before_warning{};
  int failures_before_critical{};
  CheckRestart restart{};
  Text initial_status{};
  Text port{};
  std::optional<AddressMode> address_mode{};
  bool expose{};

  Text protocol{};
  Text path{};
  Text method{};
  std::vector<fields::ListEntry> headers{};
  std::string body{};
  Text grpc_service{};
  bool grpc_use_tls{};
  ProbeTls tls{};
  Text command{};
  std::vector<Text> args{};
  Text task{};

  hcl::Range range{};
};

struct ExposedPathSpec {
  ExposedPath path{};
  Text listener_port{};
};

struct SidecarSpec {
  Text port{};
  std::vector<Text> tags{};
  std::vector<fields::Pair> meta{};
  bool tcp_check{true};
  Text local_service_address{};
  int local_service_port{};
  std::vector<std::pair<Upstream, hcl::Range>> upstreams{};
  std::vector<ExposedPathSpec> exposed_paths{};
  bool transparent{};
  hcl::Value config{hcl::Value::object({})};
  hcl::Range range{};
};

struct GatewaySpec {
  Duration connect_timeout{std::chrono::seconds{5}};
  bool no_default_bind{};
  bool bind_tagged_addresses{};
  std::map<std::string, TaggedAddress> bind_addresses{};
  std::string dns_discovery_type{};
  hcl::Value config{hcl::Value::object({})};
  std::map<std::string, int> listeners{};  ///< An ingress gateway's port for each service.
  hcl::Range range{};
};

struct ServiceSpec {
  Text name{};
  Text port{};
  Text address{};
  AddressMode address_mode{};
  std::vector<Text> tags{};
  std::vector<Text> canary_tags{};
  std::vector<fields::Pair> meta{};
  std::vector<fields::Pair> canary_meta{};
  std::vector<fields::Pair> tagged_addresses{};
  std::vector<CheckSpec> checks{};
  Weights weights{};
  bool enable_tag_override{};
  ServiceKind kind{};
  bool in_consul{true};  ///< False for `provider = "nomad"`.
  Text task{};

  bool connect_native{};
  Boxed<SidecarSpec> sidecar{};
  Boxed<GatewaySpec> gateway{};

  fields::Places places{};
};

/// What groups and tasks both have.
struct UnitSpec {
  Text name{};
  std::vector<Constraint> constraints{};
  Settings meta{};
  std::optional<NetworkSpec> network{};
  std::vector<ServiceSpec> services{};
  std::optional<Duration> shutdown_delay{};
  std::string consul_namespace{};
};

struct TaskSpec : UnitSpec {
  Text driver{};
  Settings env{};
  std::map<std::string, int> port_map{};  ///< Docker's older way to say `to`.
};

struct GroupSpec : UnitSpec {
  int count{1};
  std::vector<TaskSpec> tasks{};
};

struct JobSpec {
  hcl::SourcePtr source{};  ///< Every range here points into it.
  Text id{};
  std::string name{};
  std::string nomad_namespace{};
  std::string consul_namespace{};
  std::vector<Text> datacenters{};
  Text node_pool{};
  std::vector<Constraint> constraints{};
  Settings meta{};
  std::vector<GroupSpec> groups{};
};

/// The group, and then each of its tasks.
inline std::vector<const UnitSpec*> units_of(const GroupSpec& group) {
  std::vector<const UnitSpec*> units{&group};
  for (const auto& task : group.tasks) units.push_back(&task);
  return units;
}

}  // namespace consul_sync::jobspec
