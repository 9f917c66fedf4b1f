#include <utility>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/text.h"
#include "config/jobspec/render.h"
#include "config/jobspec/url.h"
#include "model/words.h"

namespace consul_sync::jobspec {
namespace {

const std::string& consul_namespace_at(const Site& site) {
  if (site.task != nullptr && !site.task->consul_namespace.empty()) return site.task->consul_namespace;
  return site.group.consul_namespace.empty() ? site.job.consul_namespace : site.group.consul_namespace;
}

/// A tagged address is `host:port`, `[v6]:port`, or an address alone, which takes the service's port.
void render_tagged_addresses(const ServiceSpec& spec, const Runtime& runtime, Service& service) {
  for (const auto& [tag, written] : spec.tagged_addresses) {
    // A reference that is left in a port, or in an address that must be an IP, would be refused anyway.
    const bool must_be_complete = tag.value.ends_with("_ipv4") || tag.value.ends_with("_ipv6") ||
                                  written.value.find(":${") != std::string::npos;
    const auto text = must_be_complete ? runtime.expand_fully(written) : runtime.expand_locator(written);
    if (!text) continue;
    if (auto parsed = parse_host_port(*text)) {
      service.tagged_addresses[runtime.expand(tag)] = {std::move(parsed->host),
                                                       parsed->port.value_or(service.port)};
    } else {
      runtime.context().error(written.range,
                              fmt::format("{} is neither an address nor address:port", in_quotes(*text)));
    }
  }
}

HttpProbe render_http_probe(const CheckSpec& spec, const std::string& target, const Runtime& runtime) {
  HttpProbe probe{.method = runtime.expand(spec.method), .body = spec.body, .tls = spec.tls};
  const auto protocol = spec.protocol.empty() ? "http" : runtime.expand_locator(spec.protocol);
  if (auto url = resolve_url(protocol, target, runtime.expand_locator(spec.path))) {
    probe.url = std::move(*url);
  } else {
    runtime.context().error(spec.path.range, "this path " + url.error().message);
  }
  for (const auto& [name, values] : spec.headers)
    probe.headers[runtime.expand(name)] = runtime.expand(values);
  return probe;
}

LocalScriptProbe render_script_probe(const CheckSpec& spec, const Runtime& runtime) {
  LocalScriptProbe probe{{runtime.expand_quietly(spec.command)}};
  for (const auto& word : spec.args) probe.args.push_back(runtime.expand_quietly(word));
  return probe;
}

Probe render_network_probe(const CheckSpec& spec, const std::string& target, const Runtime& runtime) {
  if (spec.type == CheckSpec::Type::http) return render_http_probe(spec, target, runtime);
  if (spec.type == CheckSpec::Type::tcp) return TcpProbe{target};
  return GrpcProbe{target + "/" + runtime.expand_locator(spec.grpc_service), spec.grpc_use_tls, spec.tls};
}

std::optional<Health> render_initial_status(const Text& written, const Runtime& runtime) {
  if (written.empty()) return {};
  const auto word = runtime.expand_fully(written);
  if (!word) return {};
  const auto health = from_word<Health>(*word);
  if (!health) {
    runtime.context().error(written.range, "initial_status cannot be " + in_quotes(*word),
                            "it is one of: passing, warning, critical");
  }
  return health;
}

Check check_without_probe(const CheckSpec& spec, const Runtime& runtime) {
  auto check = *spec.fixed;
  check.name = runtime.expand(spec.name);
  check.initial_status = render_initial_status(spec.initial_status, runtime);
  return check;
}

}  // namespace

Text expand_port(const Text& port, const Runtime& runtime) {
  return {runtime.expand_fully(port).value_or(""), port.range};
}

Service render_service(const ServiceSpec& spec, const Site& site, const RuntimeOfTask& runtime_of_task) {
  const auto& runtime = site.runtime;
  const auto name = runtime.expand_locator(spec.name);
  const auto port = expand_port(port_of_service(spec, name), runtime);
  const auto address = runtime.expand_locator(spec.address);
  const auto endpoint = site.endpoint(address, spec.address_mode, port);
  auto service = *spec.fixed;
  service.name = name;
  service.origin = hcl::to_string(spec.ranges.whole);
  service.port = endpoint.port;
  service.tags = runtime.expand(spec.tags);
  service.address = endpoint.address;
  service.meta = runtime.expand(spec.meta);
  service.consul_namespace = consul_namespace_at(site);
  service.task = site.task != nullptr ? site.task->name.value : "";
  service.port_label = port.value;
  render_tagged_addresses(spec, runtime, service);
  if (!spec.canary_tags.empty() || !spec.canary_meta.empty()) {
    service.canary = Canary{runtime.expand(spec.canary_tags), runtime.expand(spec.canary_meta)};
  }
  if (spec.sidecar) service.sidecar = render_sidecar(spec, name, site);
  if (spec.gateway) service.proxy = render_gateway(spec, name, site);

  service.checks.reserve(spec.checks.size());
  for (std::size_t i = 0; i < spec.checks.size(); ++i) {
    const auto& written = spec.checks[i];
    auto& check = service.checks.emplace_back(check_without_probe(written, runtime));
    if (written.type == CheckSpec::Type::script) {
      check.probe =
          render_script_probe(written, site.task != nullptr ? runtime : runtime_of_task(written.task.value));
    } else {
      // A check does not inherit its service's address mode, but it does follow an explicit address.
      const auto target =
          site.probe_target(spec, address, written.address_mode.value_or(AddressMode::automatic),
                            expand_port(port_of_check(spec, name, i), runtime));
      check.probe = render_network_probe(written, target, runtime);
    }
  }
  return service;
}

}  // namespace consul_sync::jobspec
