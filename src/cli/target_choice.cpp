#include "cli/target_choice.h"

#include <utility>

#include "cli/agent_flags.h"
#include "target/agent/agent_target.h"
#include "target/catalog/catalog_target.h"

namespace consul_sync::cli {

void declare_target(Flags& flags, TargetKind& chosen) {
  const auto choose_catalog = [&chosen](const std::string&) {
    chosen = TargetKind::catalog;
    return Result<>{};
  };
  flags.heading("Agent");
  flags.option("catalog", "", choose_catalog,
               "Work on external services: those in the catalog, on nodes that have no agent.");
}

Result<> check_fit_for_catalog(const AgentConfig& config) {
  if (config.consul_namespace.empty() && config.partition.empty()) return {};
  return bad_usage(
      "--catalog works only in the default namespace and partition; unset CONSUL_NAMESPACE and "
      "CONSUL_PARTITION, and leave out their flags");
}

Result<std::unique_ptr<Target>> connect_once(const AgentConfig& config, TargetKind kind, Console& console,
                                             Ownership ownership) {
  if (kind == TargetKind::agent) return std::make_unique<AgentTarget>(connect(tuned_for_speed(config)));
  if (const auto fits = check_fit_for_catalog(config); !fits) return fail(fits.error());
  return std::make_unique<catalog::CatalogTarget>(
      catalog::over_http(tuned_for_speed(config)),
      catalog::CatalogTarget::Settings{
          .ownership = std::move(ownership),
          .warn = [&console](const std::string& message) { console.warn(message); },
          .two_connections = true,
          .patience = catalog_patience});
}

Result<> set_target(daemon::DaemonSettings& settings, const AgentConfig& config, TargetKind kind) {
  settings.target = config;
  if (kind == TargetKind::agent) return {};
  settings.target = CatalogConfig{config};
  settings.sync.watch = false;
  // Each probe that is under way takes descriptors, and there may be thousands.
  raise_descriptor_limit();
  return check_fit_for_catalog(config);
}

}  // namespace consul_sync::cli
