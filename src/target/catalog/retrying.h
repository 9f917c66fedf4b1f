#pragma once

#include "target/catalog/catalog_target.h"

namespace consul_sync::catalog {

/// For a command that runs once. While Consul answers 429 or 503, each connection repeats its request, for up
/// to `patience`. After that it repeats no request until one has been served.
Connect retrying(Connect connect, Duration patience = std::chrono::seconds{30});

}  // namespace consul_sync::catalog
