#include "cli/target_choice.h"

#include <utility>

#include "cli/agent_flags.h"
#include "target/agent/agent_target.h"
#include "target/catalog/catalog_target.h"

namespace consul_sync::cli {

void declare_catalog(Flags& flags, bool& wanted) {
  flags.heading("Agent");
  flags.toggle("catalog", wanted,
               "Work on external services: those in the catalog, on nodes that have no agent.");
}

Result<> check_fit_for_catalog(const AgentConfig& config) {
  if (config.consul_namespace.empty() && config.partition.empty()) return {};
  return bad_usage(
      "--catalog works only in the default namespace and partition; unset CONSUL_NAMESPACE and "
      "CONSUL_PARTITION, and leave out their flags");
}

Result<std::unique_ptr<Target>> connect_once(const AgentConfig& config, bool to_catalog, Console& console,
                                             Ownership ownership) {
  if (!to_catalog) return std::make_unique<AgentTarget>(connect(tuned_for_speed(config)));
  if (const auto fits = check_fit_for_catalog(config); !fits) return fail(fits.error());
  return std::make_unique<catalog::CatalogTarget>(
      catalog::over_http(tuned_for_speed(config)),
      catalog::CatalogTarget::Settings{
          .ownership = std::move(ownership),
          .warn = [&console](const std::string& message) { console.warn(message); },
          .two_connections = true,
          .patience = catalog_patience});
}

}  // namespace consul_sync::cli
