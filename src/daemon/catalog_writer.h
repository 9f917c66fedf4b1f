#pragma once

#include <functional>

#include "base/log.h"
#include "consul_sync/connect.h"
#include "daemon/report.h"
#include "plan/ownership.h"
#include "runtime/syncer_threads.h"

namespace consul_sync::daemon {

struct CatalogConnection {
  Connection connection;
  std::function<WriterReport()> writer_report;  ///< Any thread may call it.
};

/// Returns the catalog as a daemon's target. A thread takes part in the election of the owner's writer, and
/// tells the engine whether this process may write.
CatalogConnection connect_to_catalog(const AgentConfig& config, const Ownership& ownership, const Log& log);

}  // namespace consul_sync::daemon
