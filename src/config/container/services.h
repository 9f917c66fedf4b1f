#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/container/container.h"
#include "config/container/settings.h"
#include "consul_sync/workload.h"
#include "model/check_report.h"
#include "model/omission.h"

namespace consul_sync::container {

/// A HEALTHCHECK becomes a TTL check, which turns critical if no result is reported for this long.
inline constexpr Duration healthcheck_ttl = std::chrono::minutes{3};

/// What one container declares.
struct ContainerServices {
  Workload workload{};  ///< It has no services if there is an error.
  std::optional<CheckReport> healthcheck{};
  std::vector<Omission> omissions{};
  /// Each names the container and the key. None holds a key's value.
  hcl::Diagnostics diagnostics{};
};

/// Turns a running container into services, by registrator's `SERVICE_*` conventions. `network_holder` is
/// the container whose network it uses, or null if that is unknown or it has its own.
ContainerServices services_of(const Container& container, const Container* network_holder,
                              const Settings& settings);

/// Splits at commas, except where one is written as `\,`. Empty tags are left out.
Tags split_tags(std::string_view text);

/// Returns the hashed ID of the service for one port of a container.
ServiceId hashed_id_of(const Owner& owner, const std::string& container_name, Port port,
                       const std::string& service_name);

}  // namespace consul_sync::container
