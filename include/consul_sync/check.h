#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "consul_sync/types.h"

namespace consul_sync {

/// Ordered from best to worst.
enum class Health { passing, warning, critical };

struct ProbeTls {
  std::string server_name{};
  bool skip_verify{};
  /// Paths of PEM files, only for a probe that consul-sync runs itself. They are read again when they change.
  std::string ca_file{};  ///< If this is empty, the system's authorities are trusted.
  std::string cert_file{};
  std::string key_file{};
  bool operator==(const ProbeTls&) const = default;
};

struct HttpProbe {
  std::string url{};
  std::string method{};
  std::map<std::string, std::vector<std::string>> headers{};
  std::string body{};
  bool disable_redirects{};
  ProbeTls tls{};
  bool operator==(const HttpProbe&) const = default;
};

struct TcpProbe {
  std::string target{};  ///< `host:port`
  bool use_tls{};
  ProbeTls tls{};
  bool operator==(const TcpProbe&) const = default;
};

struct UdpProbe {
  std::string target{};  ///< `host:port`
  bool operator==(const UdpProbe&) const = default;
};

struct GrpcProbe {
  std::string target{};  ///< `host:port` or `host:port/service`
  bool use_tls{};
  ProbeTls tls{};
  bool operator==(const GrpcProbe&) const = default;
};

struct H2PingProbe {
  std::string target{};  ///< `host:port`
  bool use_tls{true};
  ProbeTls tls{};
  bool operator==(const H2PingProbe&) const = default;
};

/// The application reports its own health, at least this often.
struct TtlProbe {
  Duration ttl{};
  bool operator==(const TtlProbe&) const = default;
};

/// A command that the agent runs, in a container if one is named.
struct AgentScriptProbe {
  std::vector<std::string> args{};
  std::string docker_container_id{};
  std::string shell{};
  bool operator==(const AgentScriptProbe&) const = default;
};

/// A command that the program which declares the check runs and reports on. The agent holds a TTL check,
/// whose TTL covers the interval and the timeout.
struct LocalScriptProbe {
  std::vector<std::string> args{};
  bool operator==(const LocalScriptProbe&) const = default;
};

/// Mirrors the health of another service, or of a node. An empty one on a sidecar mirrors the parent.
struct AliasProbe {
  ServiceId service{};
  NodeName node{};
  bool operator==(const AliasProbe&) const = default;
};

/// A Windows service.
struct OsServiceProbe {
  std::string name{};
  bool operator==(const OsServiceProbe&) const = default;
};

using Probe = std::variant<HttpProbe, TcpProbe, UdpProbe, GrpcProbe, H2PingProbe, TtlProbe, AgentScriptProbe,
                           LocalScriptProbe, AliasProbe, OsServiceProbe>;

/// Nomad's `check_restart`: when a failing check should raise `Event::Kind::restart_requested`.
struct CheckRestart {
  int limit{};  ///< Failed probes in a row; 0 means never.
  Duration grace{std::chrono::seconds{1}};
  bool ignore_warnings{};
  bool operator==(const CheckRestart&) const = default;
};

/// A health check. For a duration or count of zero, the agent uses its default.
struct Check {
  std::string name{};
  Probe probe{};
  Duration interval{};
  Duration timeout{};
  std::optional<Health> initial_status{};  ///< Applies at the first registration only.
  std::string notes{};
  int success_before_passing{};
  int failures_before_warning{};
  int failures_before_critical{};
  int output_max_size{};
  Duration deregister_critical_after{};
  CheckRestart restart{};
  CheckId id{};  ///< If this is empty, as is usual, consul-sync derives an ID.
  bool operator==(const Check&) const = default;
};

/// A check as the agent reports it. The agent does not list what the check probes.
struct CheckState {
  CheckId id{};
  ServiceId service{};  ///< Empty for a check on the node.
  std::string name{};
  std::string type{};  ///< The agent's word: `http`, `ttl` and so on.
  Health health{Health::critical};
  std::string notes{};
  std::string output{};
  NodeName node{};
  Duration
      interval{};  ///< This and the timeout are zero if the agent does not list them, as Consul 1.7 does not.
  Duration timeout{};
  bool operator==(const CheckState&) const = default;
};

}  // namespace consul_sync
