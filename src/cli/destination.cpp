#include "cli/destination.h"

#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/agent_flags.h"
#include "consul/client.h"
#include "status/maintenance.h"
#include "status/survey.h"
#include "target/agent/agent_target.h"
#include "target/catalog/catalog_target.h"
#include "target/catalog/writer_lock.h"

namespace consul_sync::cli {
namespace {

class AgentDestination final : public Destination {
 public:
  explicit AgentDestination(AgentConfig config) : agent_(connect(std::move(config))), target_(*agent_) {}

  Target& target() override { return target_; }
  [[nodiscard]] std::string_view name() const override { return "agent"; }
  [[nodiscard]] bool list_was_filtered() const override { return agent_->services_were_filtered(); }
  Result<status::Snapshot> snapshot(const std::vector<Secret>& tokens) override {
    return status::take_snapshot(*agent_, tokens);
  }

  Result<> wait_for_maintenance(const NodeName& node, std::span<const Service> services, bool enabled,
                                Duration limit) override {
    return status::wait_for_maintenance(*agent_, node, services, enabled, limit);
  }

 private:
  std::unique_ptr<Agent> agent_;
  AgentTarget target_;
};

class CatalogDestination final : public Destination {
 public:
  CatalogDestination(const AgentConfig& config, Ownership ownership, Console& console)
      : target_(std::make_unique<consul::Client>(config),
                {std::move(ownership),
                 [&console](LogLevel /*level*/, const std::string& message) { console.warn(message); }},
                std::make_unique<consul::Client>(config)) {}

  Target& target() override { return target_; }
  [[nodiscard]] std::string_view name() const override { return "catalog"; }
  [[nodiscard]] bool list_was_filtered() const override { return target_.list_was_filtered(); }

  /// There is no agent, so the catalog stands for it.
  Result<status::Snapshot> snapshot(const std::vector<Secret>& /*tokens*/) override {
    return target_.list({}).map([&](const Lists& lists) {
      return status::Snapshot{
          {lists.services, lists.checks}, Observed{lists.services, lists.checks}, list_was_filtered()};
    });
  }

  /// The catalog has the change as soon as it is written.
  Result<> wait_for_maintenance(const NodeName& /*node*/, std::span<const Service> /*services*/,
                                bool /*enabled*/, Duration /*limit*/) override {
    return {};
  }

  std::vector<Writer> writers_of(const std::set<Owner>& owners) override {
    std::vector<Writer> writers;
    writers.reserve(owners.size());
    for (const auto& owner : owners) writers.push_back({owner, catalog::find_writer(target_.api(), owner)});
    return writers;
  }

  [[nodiscard]] std::vector<NodeName> empty_nodes_of(const Owner& owner) const override {
    return target_.empty_nodes_of(owner);
  }
  Result<std::vector<NodeName>> delete_empty_nodes_of(const Owner& owner) override {
    return target_.delete_empty_nodes_of(owner);
  }

 private:
  catalog::CatalogTarget target_;
};

}  // namespace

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

Result<std::unique_ptr<Destination>> connect_once(const AgentConfig& config, bool to_catalog,
                                                  Console& console, Ownership ownership) {
  if (!to_catalog) return std::make_unique<AgentDestination>(tuned_for_speed(config));
  if (const auto fits = check_fit_for_catalog(config); !fits) return fail(fits.error());
  return std::make_unique<CatalogDestination>(tuned_for_speed(config), std::move(ownership), console);
}

void warn_of_missing_writers(std::span<const Writer> writers, Console& console) {
  for (const auto& [owner, description] : writers) {
    if (!description) {
      console.warn(fmt::format(
          R"(cannot tell whether anyone probes the checks of the owner {}: {}; if ACLs are on, the token needs key_prefix "consul-sync/" {{ policy = "read" }})",
          in_quotes(owner.str()), description.error().message));
    } else if (!*description) {
      console.warn(
          fmt::format("no writer is alive for the owner {}, so no one is probing its checks, and each keeps "
                      "its present status; start `consul-sync run --catalog`",
                      in_quotes(owner.str())));
    }
  }
}

}  // namespace consul_sync::cli
