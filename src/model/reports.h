// Which checks get their status from consul-sync. An agent takes reports only on a TTL check, and probes the
// other checks itself. The catalog probes nothing, so it takes reports on any check.
#pragma once

#include <optional>
#include <string>

#include "consul_sync/workload.h"

namespace consul_sync {

/// How long a report on the service's declared check stays valid. Returns nothing if it takes no reports.
std::optional<Duration> report_lifetime(const Check& check, const Service& service);

/// Whether the registered service's check takes reports.
bool takes_reports(const CheckState& check, const Service& service);

/// Whether a result is worth a write to the catalog. Outputs often differ each time, so only the first is.
bool is_news_to_catalog(const CheckState& stored, Health health, const std::string& output);

}  // namespace consul_sync
