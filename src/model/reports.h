// Which checks get their status from consul-sync. An agent takes reports only on a TTL check, and probes the
// other checks itself. The catalog probes nothing, so it takes reports on any check.
#pragma once

#include <optional>

#include "consul_sync/workload.h"

namespace consul_sync {

/// How long a report on the service's declared check stays valid. Returns nothing if it takes no reports.
std::optional<Duration> report_lifetime(const Check& check, const Service& service);

/// Whether the registered service's check takes reports.
bool takes_reports(const CheckState& check, const Service& service);

}  // namespace consul_sync
