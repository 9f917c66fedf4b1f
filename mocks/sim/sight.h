#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "sim/intent.h"

namespace consul_sync::mocks {

/// What one reconciler has been shown of the agent, by lists and by answers to its writes. Consul has no
/// conditional write, so a reconciler can be blamed only for what it knew, or should have looked at.
class Sight {
 public:
  struct SeenCheck {
    std::shared_ptr<const Service> service;
    Health health{};
    bool by_operator{};
    Moment at{};
  };

  /// The two lists are read one after the other, and count only together.
  void listed_services(const Node& node, Moment now);
  void listed_checks(const Node& node);
  void wrote_service(const Node& node, const ServiceId& id);
  void wrote_check(const ServiceId& service, const CheckId& id, Health health);
  void reported(const CheckId& id, Health health);
  void removed(const ServiceId& id);

  [[nodiscard]] Moment listed_at() const { return listed_at_; }
  [[nodiscard]] const Service* service(const ServiceId& id) const;
  [[nodiscard]] const SeenCheck* last_of(const CheckId& id) const;
  /// Only if it is in the last list, or has been written since.
  [[nodiscard]] const SeenCheck* check(const CheckId& id) const;
  /// Whether some check was this healthy, or better, when last seen at the service's address and port.
  [[nodiscard]] bool saw_health(const Service& at, Health health) const;

 private:
  using Services = std::vector<std::shared_ptr<const Service>>;

  [[nodiscard]] std::shared_ptr<const Service> shared(const ServiceId& id) const;
  void note(const CheckId& id, SeenCheck now);

  Services half_listed_;
  Moment half_listed_at_{};
  Services services_;
  Moment listed_at_{};
  std::map<CheckId, SeenCheck> checks_;
  std::vector<std::pair<CheckId, SeenCheck>> moved_on_;  // As last seen on an earlier service or address.
};

}  // namespace consul_sync::mocks
