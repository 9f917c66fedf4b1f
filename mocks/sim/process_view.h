#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "sim/environment.h"

namespace consul_sync::mocks {

/// A check as a process last saw it.
struct SeenCheck {
  std::shared_ptr<const Service> service;  ///< Null if the process never saw the check's service.
  ServiceId holder{};                      ///< The ID of that service, where a list has shown the check.
  Health health{};
  bool was_critical{};  ///< In any part of the list. `health` is the best that the process can have believed.
  bool by_operator{};
  LogicalTime listed{};    ///< The latest list that showed it, or that came before the write that made it.
  LogicalTime reported{};  ///< The process's latest TTL update.
  TimePoint seen_at{};
  bool is_removed{};       ///< The process has removed it since.
  bool without_service{};  ///< The list showed the check, but not its service.
  bool during_write{};  ///< The list overlapped a write of its service, so the process may have ignored it.
};

/// The agent's state as one pair of list calls showed it.
struct Listing {
  LogicalTime read{};
  TimePoint read_at{};
  std::vector<std::shared_ptr<const Service>> services{};
  std::vector<std::pair<CheckId, SeenCheck>> checks{};

  // A token may be unable to read some of what the node holds, so only what the reply has is recorded.
  void add_services(const Node& node, const std::vector<Service>& reply);
  void add_checks(const Node& node, const std::vector<CheckState>& reply);
};

/// What one process knows of the agent, from its lists and from the replies to its writes. Consul has no
/// conditional write, so a process can be blamed only for what it knew or should have looked at.
class ProcessView {
 public:
  /// Replaces the view with a list. `written` holds the services that the process wrote while the list was
  /// under way: it cannot tell which came first, so it may believe either. `requested` is when it asked.
  void listed(const Listing& listing, LogicalTime requested, const std::set<ServiceId>& written);
  /// Adds a list that was read with a service's own token, just after the main one.
  void listed_again(const Listing& listing, const std::set<ServiceId>& written);
  /// A watch has shown that nothing changed between the last list and `time`.
  void confirmed(TimePoint time);

  void wrote_service(std::shared_ptr<const Service> stored);
  void wrote_check(const ServiceId& service, const CheckId& id, Health health, TimePoint now,
                   bool was_critical = false);
  void reported(const CheckId& id, Health health, LogicalTime event, TimePoint now);
  void removed(const ServiceId& id);
  void removed_check(const CheckId& id);

  [[nodiscard]] LogicalTime last_listed() const { return listed_; }
  [[nodiscard]] const Service* service(const ServiceId& id) const;
  /// Also finds a service that has gone from the lists, as it was just before.
  [[nodiscard]] const Service* last_seen(const ServiceId& id) const;
  /// When a list last showed that someone else had changed or removed the service.
  [[nodiscard]] TimePoint drift_shown_at(const ServiceId& id) const;
  /// Null unless the check is in the last list, or has been written since.
  [[nodiscard]] const SeenCheck* check(const CheckId& id) const;
  /// Also finds a check that has gone from the lists.
  [[nodiscard]] const SeenCheck* last_seen(const CheckId& id) const;
  /// When some check at the service's address and port was last seen, if it was at least this healthy then.
  [[nodiscard]] std::optional<TimePoint> saw_health(const Service& at, const CheckId& check,
                                                    Health health) const;

 private:
  [[nodiscard]] std::shared_ptr<const Service> shared(const ServiceId& id) const;
  void store(const CheckId& id, SeenCheck latest);

  std::vector<std::shared_ptr<const Service>> services_;
  std::map<ServiceId, std::shared_ptr<const Service>> gone_;
  std::map<ServiceId, TimePoint> drift_shown_at_;
  LogicalTime listed_{};
  std::map<CheckId, SeenCheck> checks_;
  // Checks as last seen on a service or at an address that they have left since.
  std::vector<std::pair<CheckId, SeenCheck>> before_moves_;
};

}  // namespace consul_sync::mocks
