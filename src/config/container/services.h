#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "config/container/container.h"
#include "config/container/image_names.h"
#include "config/container/settings.h"
#include "consul_sync/workload.h"
#include "model/check_report.h"
#include "model/omission.h"

namespace consul_sync::container {

/// A HEALTHCHECK becomes a TTL check, which turns critical if no result is reported for this long.
inline constexpr Duration healthcheck_ttl = std::chrono::minutes{3};
inline constexpr auto healthcheck_name = "HEALTHCHECK";

/// What one container declares.
struct ContainerServices {
  /// After most errors it has no services. After one that leaves them clear, such as a misspelt key, it has
  /// them, so that those which are registered can stay. They must not be registered anew.
  Workload workload{};
  /// The ports that Swarm's routing mesh publishes. Every task of one Swarm service gives this the same ID.
  Workload mesh{};
  std::optional<CheckReport> healthcheck{};
  std::optional<ImageNames> image_names{};
  std::vector<Omission> omissions{};
  /// Each names the container and the key. None holds a key's value.
  hcl::Diagnostics diagnostics{};
};

/// Turns a running container into services, by registrator's `SERVICE_*` conventions. `network_holder` is
/// the container whose network it uses, or null if that is unknown or it has its own.
ContainerServices services_of(const Container& container, const Container* network_holder,
                              const Settings& settings);

/// Returns the name of the service that a container is meant to have, if any. It need not be running.
std::optional<std::string> expected_service_of(const Container& container, const Settings& settings);

/// Returns the workload of the container with this name, with no services.
Workload empty_workload_of(const std::string& container_name);

/// Returns the hashed ID of the service for one port of a container.
ServiceId hashed_id_of(const Owner& owner, const std::string& container_name, Port port,
                       const std::string& service_name);

}  // namespace consul_sync::container
