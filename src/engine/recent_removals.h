#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "consul_sync/workload.h"

namespace consul_sync {

/// Remembers what we have removed lately. The agent passes a removal on to the catalog with the token that
/// registered the service. If that token is deleted first, only a new removal clears the catalog.
class RecentRemovals {
 public:
  /// A repeated removal keeps the time of the first, so that the repeats come to an end.
  void add(const Service& service, TimePoint now) {
    removals_.try_emplace(service.id, Removal{service, now});
  }
  void declared(const ServiceId& id) { removals_.erase(id); }
  void token_changed() {
    for (auto& [id, removal] : removals_) removal.is_in_doubt = true;
  }

  /// Returns the services whose removal has ended, and was sent before the token changed.
  std::vector<Service> take_in_doubt(TimePoint now, const std::function<bool(const ServiceId&)>& has_ended) {
    std::erase_if(removals_, [&](const auto& entry) { return now - entry.second.at > memory; });
    std::vector<Service> in_doubt;
    for (auto& [id, removal] : removals_) {
      if (has_ended(id) && std::exchange(removal.is_in_doubt, false)) in_doubt.push_back(removal.service);
    }
    return in_doubt;
  }

 private:
  static constexpr std::chrono::minutes memory{5};

  struct Removal {
    Service service;
    TimePoint at;
    bool is_in_doubt{};
  };
  std::map<ServiceId, Removal> removals_;
};

}  // namespace consul_sync
