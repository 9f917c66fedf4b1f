#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/words.h"
#include "consul_sync/workload.h"

// Services as a scenario file describes them. Each `fields` function serves both to read and to write that
// text.

namespace consul_sync::mocks {

struct CheckSpec {
  enum class Type { ttl, tcp, http };

  Type type{};
  std::string name{};
  std::string id{};
  std::optional<Health> status{};
  Duration every{std::chrono::seconds{10}};  ///< The interval, or the TTL.
  Duration reap{};

  void fields(auto& io) {
    io.word(type).option("name", name).option("id", id).option("status", status);
    io.option("every", every, CheckSpec{}.every).option("reap", reap);
  }
  bool operator==(const CheckSpec&) const = default;
};

constexpr Words<3> words_of(CheckSpec::Type /*tag*/) { return {"ttl", "tcp", "http"}; }

struct RoleSpec {
  std::string name{};
  int successes{1};

  void fields(auto& io) { io.word(name).option("successes", successes, 1); }
  bool operator==(const RoleSpec&) const = default;
};

struct ServiceSpec {
  std::string name{};
  std::string id{};
  std::string task{};
  std::string address{};
  int port{};
  Tags tags{};
  std::string version{};  ///< The value of the meta key `version`.
  bool tag_override{};
  bool sidecar{};
  std::string token{};  ///< The name of its own ACL token, if it has one.
  std::string sidecar_token{};
  std::vector<CheckSpec> checks{};
  std::vector<RoleSpec> roles{};

  void fields(auto& io) {
    io.word(name).option("id", id).option("task", task).option("address", address).option("port", port);
    io.options("tag", tags).option("version", version).option("tag-override", tag_override);
    io.option("sidecar", sidecar).option("token", token).option("sidecar-token", sidecar_token);
    io.groups("check", checks).groups("role", roles);
  }
  bool operator==(const ServiceSpec&) const = default;
};

/// Which services of others a process takes over.
struct Adoption {
  bool unowned{};      ///< As `SyncOptions::adopt`.
  std::string from{};  ///< As `SyncOptions::adopt_from`.
  bool matching{};     ///< As `SyncOptions::adopt_matching`.

  void fields(auto& io) {
    io.option("adopt", unowned).option("adopt-from", from).option("adopt-matching", matching);
  }
};

/// The service's TCP and HTTP checks probe its own address and port.
Service to_service(const std::string& owner, const ServiceSpec& spec);
Workload to_workload(const std::string& owner, const std::string& id,
                     const std::vector<ServiceSpec>& services);

/// The length of the service's lease under a process that was given `lease`. A service with roles always has
/// one.
inline Duration lease_for(const ServiceSpec& spec, Duration lease) {
  return lease == Duration::zero() && !spec.roles.empty() ? std::chrono::seconds{15} : lease;
}

/// The token that a `ServiceSpec` of this owner names. The empty name gives the empty token.
Secret service_token(const std::string& owner, const std::string& name);

/// Returns `address:port`.
std::string endpoint_of(const std::string& address, int port);
/// The URL that an HTTP check requests at that endpoint.
inline std::string url_of(const std::string& endpoint) { return "http://" + endpoint; }

}  // namespace consul_sync::mocks
