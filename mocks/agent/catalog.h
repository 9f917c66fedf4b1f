#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "agent/acl.h"
#include "agent/local_state.h"
#include "consul_sync/agent.h"

namespace consul_sync::mocks {

/// A check as the API shows it.
struct ListedCheck {
  CheckState state{};
  std::string service_name{};
  Tags service_tags{};
  Duration interval{};
  Duration timeout{};

  static ListedCheck of(const HeldCheck& held) {
    return {held.state, held.service_name, held.service_tags, held.interval, held.timeout};
  }
};

/// What the servers hold of the node. Unlike the agent they ignore case in IDs, so the keys are lower case.
class Catalog {
 public:
  Catalog(const FakeOptions& options, const Acl& acl);

  [[nodiscard]] const std::map<std::string, HeldService>& services() const { return services_; }
  [[nodiscard]] const std::map<std::string, ListedCheck>& checks() const { return checks_; }
  [[nodiscard]] std::uint64_t index_of(Watch::Topic topic) const {
    return topic == Watch::Topic::services ? services_index_ : checks_index_;
  }

  /// Takes the agent's changes. Each is sent with the token that registered it, and is lost if that is
  /// denied.
  void sync_changes(LocalState& local);
  /// Compares the agent with the catalog, as the agent does once a minute. The agent takes over overridden
  /// tags.
  void sync_all(LocalState& local);

  void set_tags(const ServiceId& id, Tags tags);

 private:
  void put(const HeldService& held);
  void put(const HeldCheck& held);
  void erase_service(const ServiceId& id, const LocalState::Changes& changes);
  [[nodiscard]] bool accepts(const Secret& token, const std::string& service_name) const;

  Profile profile_;
  const Acl& acl_;
  std::map<std::string, HeldService> services_;
  std::map<std::string, ListedCheck> checks_;
  std::uint64_t services_index_{1};
  std::uint64_t checks_index_{1};
  bool may_differ_{};  // Whether a full comparison could find a difference.
};

}  // namespace consul_sync::mocks
