#pragma once

#include <algorithm>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/syncer.h"
#include "support/real_consul.h"
#include "support/samples.h"

namespace consul_sync::testing {

/// Collects events from any thread.
class EventRecord {
 public:
  [[nodiscard]] std::function<void(const Event&)> sink() {
    return [this](const Event& event) {
      const std::scoped_lock lock{mutex_};
      events_.push_back(event);
    };
  }

  [[nodiscard]] std::vector<Event> of(Event::Kind kind) const {
    const std::scoped_lock lock{mutex_};
    auto found = events_;
    std::erase_if(found, [&](const Event& event) { return event.kind != kind; });
    return found;
  }

  [[nodiscard]] std::size_t count(Event::Kind kind) const { return of(kind).size(); }

 private:
  mutable std::mutex mutex_;
  std::vector<Event> events_;
};

/// The names of the services on an agent, sorted and joined by spaces.
inline std::string names_on(Agent& agent) {
  auto services = must(agent.services({}));
  std::ranges::sort(services, {}, &Service::name);
  std::string names;
  for (const auto& service : services) names.append(names.empty() ? "" : " ").append(service.name);
  return names;
}

/// Empty if the agent has no check with that name.
inline std::optional<Health> health_on(Agent& agent, const std::string& check_name) {
  const auto checks = must(agent.checks({}));
  const auto found = std::ranges::find(checks, check_name, &CheckState::name);
  if (found == checks.end()) return {};
  return found->health;
}

inline Workload workload_of(const std::string& name, std::vector<Check> checks = {}) {
  return {.id = name, .services = {{.name = name, .port = 8080, .checks = std::move(checks)}}};
}

inline ServiceId only_id(const Registrar& registrar, const WorkloadId& workload) {
  return registrar.status(workload).at(0).id;
}

inline void set_and_wait(Syncer& syncer, const Workload& workload) {
  must(syncer.set(workload));
  must(syncer.wait_synced(workload.id, patience));
}

}  // namespace consul_sync::testing
