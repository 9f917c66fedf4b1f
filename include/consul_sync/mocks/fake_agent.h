#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "consul_sync/agent.h"
#include "consul_sync/mocks/clock.h"
#include "consul_sync/mocks/fault.h"

namespace consul_sync::mocks {

class Core;

enum class Profile {
  v1_7,     ///< Tested against Consul 1.7.3.
  current,  ///< Built from Consul's documentation and source.
};

struct FakeOptions {
  Profile profile{Profile::v1_7};
  NodeName node{"fake-node"};
  /// Unless empty, ACLs are on and deny by default, and this token may do anything.
  Secret management_token{};
  bool script_checks{};  ///< Accept checks that run a script. None is ever run.
  /// What a probe finds at a target that has been given no result. The fake never makes a connection.
  Health probe_result{Health::critical};
  ManualClock::Pace pace{ManualClock::Pace::still};
  /// Consul's `enable_central_service_config`. The `current` profile always has it.
  bool central_service_config{};
  /// A `FakeServer` closes a connection that has been idle for this long, in real time. The default is two
  /// minutes in the `current` profile, and never in the other.
  std::optional<Duration> idle_timeout{};
  /// A real agent's `host:port`. If it is given, a `FakeServer` passes requests on to that agent. Faults,
  /// blocked endpoints, `stop` and the log still apply. In-process connections do not reach it.
  std::string upstream{};
};

/// What a token may do.
struct Policy {
  enum class Access { deny, read, write };

  std::map<std::string, Access> services{};
  std::map<std::string, Access> service_prefixes{};  ///< Used if no name matches. The longest prefix wins.
  Access node{};
  Access agent{};
  Access mesh{};  ///< In the `current` profile, raw Envoy JSON in a proxy's configuration needs `write`.
};

/// A Consul agent in memory, with its catalog. Any thread may call it, and a copy is the same agent.
class FakeAgent {
 public:
  enum class Data { kept, wiped };
  enum class Servers {
    in_step,
    lagging,  ///< The catalog can be read, but takes no changes.
    /// The catalog cannot be read either. A token that the agent has not seen before may do nothing, and with
    /// central service configuration no proxy or gateway can be registered.
    absent,
  };

  explicit FakeAgent(FakeOptions options = {});

  /// A connection that uses no socket and no JSON. It gives up on an answer after 10 seconds. If the clock
  /// stands still, a delayed answer moves the clock and takes no real time.
  [[nodiscard]] std::unique_ptr<Agent> connect(Secret token = {}) const;
  /// A connection for arranging a test. It may do anything, meets no fault and is not logged.
  [[nodiscard]] std::unique_ptr<Agent> backdoor() const;

  /// TTLs, probes, reaping and the agent's own sync with the catalog follow this clock.
  [[nodiscard]] ManualClock& clock() const;

  // These lists are sorted by ID. They can be read while the agent is stopped.
  [[nodiscard]] std::vector<Service> services() const;
  [[nodiscard]] std::vector<CheckState> checks() const;
  [[nodiscard]] CatalogNode catalog() const;

  /// `target` is a check's URL, its `host:port`, or the first word of its command.
  void set_probe_result(const std::string& target, Health health);

  /// Policies have no effect unless a management token has turned ACLs on.
  void set_token(const Secret& token, Policy policy);
  /// The agent can then sync nothing that this token registered. In the 1.7 profile it cannot remove such a
  /// service from the catalog either.
  void delete_token(const Secret& token);

  void set_servers(Servers servers);
  /// Sets a service's tags in the catalog, as another tool would. With tag override, the agent takes them
  /// over within a minute.
  void set_catalog_tags(const ServiceId& id, Tags tags);

  /// Writes the `proxy-defaults` configuration entry. With central service configuration, the agent then
  /// applies the last registration of each proxy and gateway again, with the checks that it held.
  void set_proxy_defaults(MeshGatewayMode mesh_gateway);
  /// Answers these operations with 403, as Consul's `http_config.block_endpoints` does. Each call replaces
  /// the set.
  void block_endpoints(std::set<Operation> operations);

  /// Stops the agent at once, as `kill -9` does.
  void stop();
  /// Starts the agent. If it is running, it is stopped first.
  void restart(Data data);

  /// Makes the agent as it was when it was created, in everything but its clock. It is then running.
  void reset();

  void inject(Fault fault);
  /// The faults that can still strike, each with the `times` that it has left.
  [[nodiscard]] std::vector<Fault> faults() const;
  void clear_faults();

  /// The latest 10,000 requests, oldest first.
  [[nodiscard]] std::vector<LoggedRequest> requests() const;
  void clear_requests();

 private:
  friend class Core;

  std::shared_ptr<Core> core_;
};

}  // namespace consul_sync::mocks
