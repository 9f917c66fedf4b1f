#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cli/console.h"
#include "cli/flags.h"
#include "consul_sync/connect.h"
#include "plan/ownership.h"
#include "status/diagnose.h"
#include "target/target.h"

namespace consul_sync::cli {

/// The process that probes an owner's external services.
struct Writer {
  Owner owner;
  Result<std::optional<std::string>> description;  ///< It is unset if no writer is alive.
};

/// The target of a command that runs once, with what such a command asks of it besides lists and writes.
class Destination {
 public:
  Destination() = default;
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  virtual ~Destination() = default;

  virtual Target& target() = 0;
  /// `agent` or `catalog`, for messages.
  [[nodiscard]] virtual std::string_view name() const = 0;
  /// Whether Consul said that ACLs hid services from the last list.
  [[nodiscard]] virtual bool list_was_filtered() const = 0;
  virtual Result<status::Snapshot> snapshot(const std::vector<Secret>& tokens) = 0;
  /// Waits until the catalog shows the services in maintenance mode, or out of it.
  virtual Result<> wait_for_maintenance(const NodeName& node, std::span<const Service> services, bool enabled,
                                        Duration limit) = 0;

  // Only the catalog has writers, and nodes of ours.
  virtual std::vector<Writer> writers_of(const std::set<Owner>& /*owners*/) { return {}; }
  /// These are the owner's nodes that had no service in the last list.
  [[nodiscard]] virtual std::vector<NodeName> empty_nodes_of(const Owner& /*owner*/) const { return {}; }
  virtual Result<std::vector<NodeName>> delete_empty_nodes_of(const Owner& /*owner*/) { return {}; }
};

void declare_catalog(Flags& flags, bool& wanted);

/// Fails if the agent's settings cannot be used with `--catalog`.
Result<> check_fit_for_catalog(const AgentConfig& config);

/// The console must outlive the result. `ownership` says which nodes may be changed.
Result<std::unique_ptr<Destination>> connect_once(const AgentConfig& config, bool to_catalog,
                                                  Console& console, Ownership ownership = {});

/// Warns of each owner that has no writer, because no one then updates its services' checks.
void warn_of_missing_writers(std::span<const Writer> writers, Console& console);

}  // namespace consul_sync::cli
