#include "target/catalog/export.h"

#include <string>
#include <utility>
#include <variant>

#include <nlohmann/json.hpp>

#include "base/duration.h"
#include "cli/agent_flags.h"
#include "cli/command.h"
#include "cli/target_choice.h"
#include "target/catalog/retrying.h"

namespace consul_sync::cli {
namespace {

/// A block of a definition file. It leaves out each value that is empty.
struct DefinitionBlock {
  nlohmann::json json = nlohmann::json::object();

  template <class Value>
  DefinitionBlock& set(const char* key, const Value& value) {
    if (value != Value{}) json[key] = value;
    return *this;
  }
  DefinitionBlock& set(const char* key, Duration value) {
    return set(key, value == Duration::zero() ? "" : format_duration(value));
  }
  DefinitionBlock& set(const ProbeTls& tls) {
    return set("tls_server_name", tls.server_name).set("tls_skip_verify", tls.skip_verify);
  }
};

nlohmann::json definition_json(const Check& check) {
  DefinitionBlock block;
  block.set("id", check.id.str()).set("name", check.name).set("notes", check.notes);
  block.set("interval", check.interval).set("timeout", check.timeout);
  block.set("deregister_critical_service_after", check.deregister_critical_after);
  if (const auto* http = std::get_if<HttpProbe>(&check.probe)) {
    block.set("http", http->url).set("method", http->method).set("header", http->headers);
    block.set("body", http->body).set("disable_redirects", http->disable_redirects).set(http->tls);
  }
  if (const auto* tcp = std::get_if<TcpProbe>(&check.probe))
    block.set("tcp", tcp->target).set("tcp_use_tls", tcp->use_tls).set(tcp->tls);
  if (const auto* grpc = std::get_if<GrpcProbe>(&check.probe))
    block.set("grpc", grpc->target).set("grpc_use_tls", grpc->use_tls).set(grpc->tls);
  return std::move(block.json);
}

nlohmann::json definition_json(const Service& service) {
  DefinitionBlock node;
  node.set("name", service.node->name.str()).set("address", service.node->address);
  node.set("meta", service.node->meta).set("tagged_addresses", service.node->tagged_addresses);

  DefinitionBlock block;
  block.set("id", service.id.str()).set("name", service.name);
  block.json["node"] = std::move(node.json);
  block.set("address", service.address).set("port", service.port).set("tags", service.tags);
  block.set("meta", service.meta).set("enable_tag_override", service.enable_tag_override);
  if (service.weights != Weights{})
    block.json["weights"] = {{"passing", service.weights.passing}, {"warning", service.weights.warning}};
  for (const auto& check : service.checks) block.json["checks"].push_back(definition_json(check));
  return std::move(block.json);
}

class ExportCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {
        .name = "export",
        .summary = "Print definitions of the external services that are in the catalog.",
        .description =
            "Prints one JSON definition file that declares every service on a node with no agent, with its "
            "node and its checks. `apply --adopt` of that file changes only marks. A warning names whatever "
            "cannot be declared. The checks' headers are printed too, and may hold credentials.",
        .examples = {
            {"Take over from consul-esm or Terraform", "consul-sync export --catalog > external.json"}}};
  }

  void declare(Flags& flags) override {
    declare_catalog(flags, for_catalog_);
    agent_.declare(flags);
  }

  Result<ExitStatus> run(Console& console) override {
    if (!for_catalog_)
      return bad_usage("export needs --catalog, because an agent does not list what its checks probe");
    const auto config = agent_.config();
    if (!config) return fail(config.error());
    if (const auto fits = check_fit_for_catalog(*config); !fits) return fail(fits.error());
    consul::CatalogApi api{catalog::retrying(catalog::over_http(tuned_for_speed(*config)))({})};
    return api.list().map(catalog::export_of).map([&](const catalog::Export& exported) {
      for (const auto& warning : exported.warnings) console.warn(warning);
      if (exported.services.empty())
        console.note("there is no external service to export that this token may read");
      nlohmann::json file{{"services", nlohmann::json::array()}};
      for (const auto& service : exported.services) file["services"].push_back(definition_json(service));
      console.print(file.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
      return ExitStatus::done;
    });
  }

 private:
  AgentFlags agent_;
  bool for_catalog_{};
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace consul_sync::cli
