#include "target/catalog/export.h"

#include <variant>

#include "base/collections.h"
#include "cli/agent_flags.h"
#include "cli/command.h"
#include "cli/target_choice.h"
#include "consul/client.h"
#include "model/canonical_json.h"

namespace consul_sync::cli {
namespace {

using canonical::Object;

void put_tls_of(const auto& probe, Object& block) {
  block.put("tls_server_name", probe.tls.server_name).put("tls_skip_verify", probe.tls.skip_verify);
}

Object check_block(const Check& check) {
  Object block;
  block.put("id", check.id).put("name", check.name).put("notes", check.notes);
  block.put("interval", check.interval).put("timeout", check.timeout);
  block.put("deregister_critical_service_after", check.deregister_critical_after);
  if (const auto* http = std::get_if<HttpProbe>(&check.probe)) {
    block.put("http", http->url).put("method", http->method).put("header", http->headers);
    put_tls_of(*http, block.put("body", http->body).put("disable_redirects", http->disable_redirects));
  }
  if (const auto* tcp = std::get_if<TcpProbe>(&check.probe))
    put_tls_of(*tcp, block.put("tcp", tcp->target).put("tcp_use_tls", tcp->use_tls));
  if (const auto* grpc = std::get_if<GrpcProbe>(&check.probe))
    put_tls_of(*grpc, block.put("grpc", grpc->target).put("grpc_use_tls", grpc->use_tls));
  return block;
}

Object service_block(const Service& service) {
  Object block;
  block.put({"node", "name"}, service.node->name).put({"node", "address"}, service.node->address);
  block.put({"node", "meta"}, service.node->meta)
      .put({"node", "tagged_addresses"}, service.node->tagged_addresses);
  block.put("id", service.id)
      .put("name", service.name)
      .put("address", service.address)
      .put("port", service.port);
  block.put("tags", service.tags)
      .put("meta", service.meta)
      .put("enable_tag_override", service.enable_tag_override);
  if (service.weights != Weights{}) {
    block.always({"weights", "passing"}, service.weights.passing)
        .always({"weights", "warning"}, service.weights.warning);
  }
  return block.put("checks", transformed(service.checks, check_block));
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
    declare_target(flags, target_);
    agent_.declare(flags);
  }

  Result<ExitStatus> run(Console& console) override {
    if (target_ != TargetKind::catalog)
      return bad_usage("export needs --catalog, because an agent does not list what its checks probe");
    const auto config = agent_.config();
    if (!config) return fail(config.error());
    if (const auto fits = check_fit_for_catalog(*config); !fits) return fail(fits.error());
    consul::CatalogApi api{std::make_unique<consul::Client>(tuned_for_speed(*config)), catalog_patience};
    return api.list().map(catalog::export_of).map([&](const catalog::Export& exported) {
      for (const auto& warning : exported.warnings) console.warn(warning);
      if (exported.services.empty())
        console.note("there is no external service to export that this token may read");
      const auto services = transformed(exported.services, service_block);
      console.print(canonical::indented({Object{}.always("services", services).text()}) + '\n');
      return ExitStatus::done;
    });
  }

 private:
  AgentFlags agent_;
  TargetKind target_{};
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace consul_sync::cli
