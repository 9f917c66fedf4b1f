#pragma once

#include <map>
#include <set>
#include <string>

#include "plan/observed.h"

// Registrator gives its services IDs of the form HOST:CONTAINER:PORT or HOST:CONTAINER:PORT:udp, and no
// owner.

namespace consul_sync::docker {

struct CleanupScope {
  Owner owner;
  std::set<std::string> host_names;  ///< The names that registrator may have had on this host.
  std::set<std::string> containers;  ///< The names of the running and paused containers.
};

/// What to do now about the services that registrator left.
struct CleanupStep {
  /// These have a successor that passes, or their container is gone.
  std::set<ServiceId> removals;
  /// These successors must first be put into maintenance mode, each with its reason.
  std::map<ServiceId, std::string> maintenance;
  /// These stay for now, because their container is running and has no successor that passes.
  std::set<ServiceId> waiting;
  /// These stay for as long as their container runs, because its service has another name here. Each has a
  /// message that says so.
  std::map<ServiceId, std::string> renamed;

  [[nodiscard]] bool is_finished() const {
    return removals.empty() && maintenance.empty() && waiting.empty() && renamed.empty();
  }
};

CleanupStep next_cleanup_step(const Observed& agent, const CleanupScope& scope);

}  // namespace consul_sync::docker
