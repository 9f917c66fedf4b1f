#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/registrar.h"
#include "runtime/event_queue.h"
#include "source/source_set.h"

namespace consul_sync::daemon {

/// The daemon's state at one moment, from which the listener's pages are made.
struct Report {
  Owner owner{};
  bool ready_needs_health{};
  bool draining{};
  source::InputHealth inputs{};
  EventTally events{};
  std::uint64_t dropped_log_lines{};
  std::optional<Error> agent_error{};
  std::vector<ServiceStatus> services{};
  std::optional<WriterStatus> election{};  ///< It is set if the target is the catalog.
};

/// Returns the first reason why the daemon is not ready, or nothing if it is ready.
std::optional<std::string> why_not_ready(const Report& report);

/// Removes the output of checks and roles, and the lines of files that errors quote. Consul's ACLs and the
/// files' permissions keep those from other hosts.
Report for_other_hosts(Report report);

std::string status_json(const Report& report);

/// Returns the metrics in Prometheus's text format.
std::string metrics_text(const Report& report);

}  // namespace consul_sync::daemon
