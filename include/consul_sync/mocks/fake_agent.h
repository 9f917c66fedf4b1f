#pragma once

#include <map>
#include <memory>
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
};

/// What a token may do.
struct Policy {
  enum class Access { deny, read, write };

  std::map<std::string, Access> services{};
  std::map<std::string, Access> service_prefixes{};  ///< The longest match counts, after an exact name.
  Access node{};
  Access agent{};
};

/// A Consul agent in memory, with its catalog. Any thread may call it, and a copy is the same agent.
class FakeAgent {
 public:
  enum class Data { kept, wiped };
  enum class Servers {
    in_step,
    lagging,  ///< The catalog answers, and takes no changes.
    absent,   ///< Reads of the catalog fail too.
  };

  explicit FakeAgent(FakeOptions options = {});

  /// A connection with no socket and no JSON, which gives up on an answer after 10 seconds. Where the clock
  /// stands still, a delay moves it rather than waiting.
  [[nodiscard]] std::unique_ptr<Agent> connect(Secret token = {}) const;
  /// A connection for arranging a test. It may do anything, meets no fault and is not logged.
  [[nodiscard]] std::unique_ptr<Agent> backdoor() const;

  /// TTLs, probes, reaping and the agent's own sync with the catalog follow this clock.
  [[nodiscard]] ManualClock& clock() const;

  // In order of ID, and readable while the agent is stopped.
  [[nodiscard]] std::vector<Service> services() const;
  [[nodiscard]] std::vector<CheckState> checks() const;
  [[nodiscard]] CatalogNode catalog() const;

  /// `target` is a check's URL, its `host:port`, or the first word of its command.
  void set_probe_result(const std::string& target, Health health);

  /// Policies count only where a management token has turned ACLs on.
  void set_token(const Secret& token, Policy policy);
  void delete_token(const Secret& token);

  void set_servers(Servers servers);
  /// As another tool would, for a service with tag override. The agent learns of it within a minute.
  void set_catalog_tags(const ServiceId& id, Tags tags);

  /// As `kill -9`.
  void stop();
  /// Stops it first, if it runs.
  void restart(Data data);

  void inject(Fault fault);
  void clear_faults();

  /// The latest 10,000, oldest first.
  [[nodiscard]] std::vector<LoggedRequest> requests() const;
  void clear_requests();

 private:
  friend class Core;

  std::shared_ptr<Core> core_;
};

}  // namespace consul_sync::mocks
