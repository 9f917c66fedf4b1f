#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "agent/held_check.h"

namespace consul_sync::mocks {

struct HeldService {
  std::shared_ptr<const Service> service;  ///< It has no checks and no sidecar.
  Secret token;
  bool leaves_with_parent{};  ///< True for a sidecar. Consul 1.7 forgets this when it restarts.
  /// With central service configuration, a proxy or gateway as it was sent, checks included. Otherwise null.
  std::shared_ptr<const Service> as_registered{};
};

/// The services and checks that one agent holds, and their timers. This class knows nothing of requests.
class LocalState {
 public:
  /// What the catalog has not yet been told of.
  struct Changes {
    std::set<ServiceId> services;
    std::set<CheckId> checks;
    /// The token that each removed service was last registered with.
    std::map<ServiceId, Secret> removal_tokens;
  };

  LocalState(NodeName node, Health probe_result, TimePoint now)
      : node_(std::move(node)), results_{probe_result}, now_(now), started_(now) {}

  [[nodiscard]] const std::map<ServiceId, HeldService>& services() const { return services_; }
  [[nodiscard]] const std::map<CheckId, HeldCheck>& checks() const { return checks_; }
  [[nodiscard]] const Service* find_service(const ServiceId& id) const;
  [[nodiscard]] const HeldCheck* find_check(const CheckId& id) const;
  [[nodiscard]] const std::set<CheckId>& checks_of(const ServiceId& id) const;
  /// The worst health among the service's own checks.
  [[nodiscard]] Health health_of(const ServiceId& id) const;

  void put_service(HeldService held);
  /// Removes the service, its checks, and its sidecar if that leaves with its parent.
  void remove_service(const ServiceId& id);
  /// Removes only the service, as when a registration is rolled back.
  void forget_service(const ServiceId& id);
  void set_tags(const ServiceId& id, Tags tags);

  /// Stores what the agent reports of a check. A known ID keeps its status, whichever service it was on.
  void put_check(const ServiceId& service, const Check& check, std::string_view type, const Secret& token);
  void start_check(const Check& check);
  void remove_check(const CheckId& id);
  /// Removes a check from the list but keeps its runners, which the next check with this ID inherits.
  void forget_check(const CheckId& id);
  /// Returns false if the check has no TTL.
  bool report(const CheckId& id, Health health, std::string output);

  void set_probe_result(const std::string& target, Health health);

  /// When the next TTL, probe or sweep is due, or `TimePoint::max()`.
  [[nodiscard]] TimePoint next_alarm() const {
    return alarms_.empty() ? TimePoint::max() : alarms_.begin()->first;
  }
  /// Runs the TTLs, probes and sweeps that are due, in order.
  void advance_to(TimePoint now);
  void restart(TimePoint now, bool keep_data);
  /// Makes each sidecar an ordinary service, which stays when its parent is removed.
  void forget_sidecar_links();

  Changes unsynced;
  /// Consul first probes a check at a random moment of its interval. By default the fake takes the last.
  Duration first_probe_within{Duration::max()};

 private:
  void changed(HeldCheck& check, Health before);
  void refresh_aliases(const ServiceId& service);
  void arm(HeldCheck& check);
  [[nodiscard]] TimePoint reaped_at(const HeldCheck& check) const;

  NodeName node_;
  ProbeResults results_;
  TimePoint now_;
  TimePoint started_;
  std::map<ServiceId, HeldService> services_;
  std::map<CheckId, HeldCheck> checks_;
  std::map<CheckId, HeldCheck> forgotten_;
  std::map<ServiceId, std::set<CheckId>> checks_by_service_;
  std::set<CheckId> aliases_;
  std::set<std::pair<TimePoint, CheckId>> alarms_;
};

}  // namespace consul_sync::mocks
