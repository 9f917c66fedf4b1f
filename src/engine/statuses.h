#pragma once

#include "engine/books.h"

namespace consul_sync {

ServiceStatus status_of(const Entry& entry, const Books& books);

/// See `Reconciler::synced`.
Result<> is_synced(const WorkloadId& workload, const Books& books);

}  // namespace consul_sync
