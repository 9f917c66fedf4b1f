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
  std::shared_ptr<const Service> service;  ///< Without checks or sidecar. A new object at each registration.
  Secret token;
  bool leaves_with_parent{};  ///< A sidecar does, until the agent restarts.
};

/// The services and checks that one agent holds, and what time does to them. It knows nothing of requests.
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
  /// The worst of the service's own checks.
  [[nodiscard]] Health health_of(const ServiceId& id) const;

  void put_service(Service service, const Secret& token, bool leaves_with_parent);
  /// With its checks, and with its sidecar if the agent remembers that it is one.
  void remove_service(const ServiceId& id);
  /// The service alone, as when a registration is rolled back.
  void forget_service(const ServiceId& id);
  void set_tags(const ServiceId& id, Tags tags);

  /// Stores what the agent reports of a check. A known ID keeps its status, whichever service it was on.
  void put_check(const ServiceId& service, const Check& check, std::string_view type, const Secret& token);
  void start_check(const Check& check);
  void remove_check(const CheckId& id);
  /// Unlists a check, and leaves what runs for it to whichever check next has its ID.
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

  Changes unsynced;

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
