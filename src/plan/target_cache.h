#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "plan/action.h"
#include "plan/lost_services.h"
#include "plan/observed.h"

namespace consul_sync {

/// What we believe that the agent holds: its last list, with our own writes since. A change can therefore be
/// planned without a new list.
class TargetCache {
 public:
  /// How `finish_list` treats each service.
  struct ListRules {
    /// Selects the services whose loss is remembered.
    LostServices::Filter worth_remembering;
    TimePoint lost_health_expires_at;
    /// Whether that time has passed. A cached check that the new list lacks then counts as critical.
    bool cached_health_has_expired{};
    /// If set, selects the listed services that we were writing during the list. The list may show any stage
    /// of such a write, so the cached service is kept instead.
    std::function<bool(const Service&)> is_unreliable;
  };

  TargetCache() = default;
  explicit TargetCache(Observed listed) : observed_(std::move(listed)) {}

  [[nodiscard]] const Observed& observed() const { return observed_; }
  [[nodiscard]] const Observed& lost() const { return lost_.all(); }

  /// A new list arrives in parts, one for each token.
  void begin_list();
  void add_to_list(Listing part) { incoming_->parts.push_back(std::move(part)); }
  void abandon_list() { incoming_.reset(); }
  /// Replaces the cached list by the new one. Returns the old one's checks, with only some of its services.
  Observed finish_list(const ListRules& rules);
  /// Whether only another list can tell if a service has left maintenance mode, or has been lost.
  [[nodiscard]] bool needs_another_list() const { return !maintenance_in_doubt_.empty(); }

  void expire_lost_health(TimePoint now) { lost_.expire_health(now); }

  // These record a request that has succeeded.
  void record(const Action& action, Outcome outcome);
  void record_reset(const CheckReset& reset);
  void record_maintenance(const ServiceId& service, const std::optional<std::string>& reason);
  void record_report(const CheckId& check, Health health, const std::string& output);
  /// If the service is lost before a list shows it, its checks are remembered as critical.
  void distrust_health_of(const Service& sent);
  /// The catalog may still hold a service that we have removed from the agent.
  void record_loss(const Service& removed) { lost_.add(removed); }
  /// A write that failed may have moved the service, and the agent may lose it before a list shows that.
  void record_possible_move(const Service& sent) { lost_.may_have_moved(sent); }

 private:
  struct IncomingList {
    std::vector<Listing> parts;
    /// Reports that were sent during the list. They are newer than what it shows.
    std::map<CheckId, std::pair<Health, std::string>> reports;
  };

  void release_services_of(const Listing& part, const Observed& listed);
  void keep_cached(const ServiceId& id, const std::set<ServiceId>& kept, const ListRules& rules,
                   Observed& listed);
  void keep_vanished_maintenance(const ListRules& rules, Observed& listed);
  void record_registration(const Service& sent);
  void record_part(const Service& part, const Service& parent);
  void put_check(const ServiceId& service, const Check& check);
  void erase_check(const CheckId& id);
  void erase(const ServiceId& id);

  Observed observed_;
  LostServices lost_;
  std::optional<IncomingList> incoming_;
  std::set<ServiceId> maintenance_in_doubt_;
  std::set<CheckId> unseen_;  // No list has shown the status of these checks on their service.
};

}  // namespace consul_sync
