#pragma once

#include <span>

#include "target/target.h"

namespace consul_sync::status {

/// Waits until the catalog shows all these services in maintenance mode, or out of it.
Result<> wait_for_maintenance(Target& target, std::span<const Service> services, bool enabled,
                              Duration limit);

}  // namespace consul_sync::status
