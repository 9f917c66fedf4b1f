#pragma once

#include "consul_sync/workload.h"

namespace consul_sync {

/// Tells `redacted` what the checks and roles of a service send that may be a credential: a URL's password
/// and query, and the values of headers. A probed server may repeat any of them in its answer.
void add_secrets_of(const Service& service);

}  // namespace consul_sync
