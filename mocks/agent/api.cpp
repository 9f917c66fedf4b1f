#include "agent/api.h"

#include <algorithm>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "agent/admission.h"
#include "agent/mesh_admission.h"
#include "base/text.h"
#include "model/words.h"

namespace consul_sync::mocks {
namespace {

tl::unexpected<Refusal> broken_off() { return refuse(500, "the registration was broken off"); }

}  // namespace

std::vector<const Service*> Api::services() const {
  std::vector<const Service*> readable;
  readable.reserve(local_.services().size());
  for (const auto& [id, held] : local_.services()) {
    if (may_read(held.service->name)) readable.push_back(held.service.get());
  }
  return readable;
}

std::vector<const HeldCheck*> Api::checks() const {
  std::vector<const HeldCheck*> readable;
  readable.reserve(local_.checks().size());
  for (const auto& [id, held] : local_.checks()) {
    if (caller_.may_on_check(Access::read, held.service_name)) readable.push_back(&held);
  }
  return readable;
}

Answer<const Service*> Api::service(const ServiceId& id) const {
  const auto* found = local_.find_service(id);
  if (found == nullptr) return refuse(404, "unknown service ID: " + id.str());
  if (!may_read(found->name)) return permission_denied();
  return found;
}

Answer<NodeName> Api::self() const {
  if (!caller_.may_on_agent(Access::read)) return permission_denied();
  return node_.options.node;
}

Answer<CatalogView> Api::catalog(const NodeName& name) const {
  if (!node_.has_servers()) return refuse(500, "No known Consul servers");
  const bool is_known = lowercase(name.str()) == lowercase(node_.options.node.str());
  CatalogView view{is_known && caller_.may_on_node(Access::read),
                   node_.catalog.index_of(Watch::Topic::services),
                   node_.catalog.index_of(Watch::Topic::checks)};
  if (!view.shows_node) return view;
  for (const auto& [key, listed] : node_.catalog.services()) {
    if (may_read(listed.service->name)) view.services.push_back(listed.service.get());
  }
  for (const auto& [key, listed] : node_.catalog.checks()) {
    if (caller_.may_on_check(Access::read, listed.service_name)) view.checks.push_back(listed);
  }
  return view;
}

Answer<> Api::register_service(Service service, bool replace_checks) {
  if (auto admitted = admit(service, node_.options.profile); !admitted) return admitted;
  fill_in(service);
  if (auto allowed = may_register(service); !allowed) return allowed;
  if (!service.sidecar) return store(std::move(service), false, replace_checks, half_apply_);

  const auto profile = node_.options.profile;
  auto sidecar = sidecar_of(service, sidecar_port(service.id), profile);
  // Consul 1.7 applies none of the mesh's rules to a sidecar.
  if (auto admitted = is_old() ? Answer<>{} : admit_to_mesh(sidecar, profile); !admitted) return admitted;
  fill_in(sidecar);
  if (auto admitted = admit_late(sidecar, profile); !admitted) return admitted;
  const auto sidecar_caller = sidecar.token.empty() ? caller_ : node_.identify(sidecar.token);
  if (!sidecar_caller) return refuse(sidecar_caller.error());
  Api for_sidecar{node_, *sidecar_caller, false};
  if (auto allowed = for_sidecar.may_register(sidecar); !allowed) return allowed;
  if (auto stored = store(std::move(service), false, replace_checks, false); !stored) return stored;
  if (half_apply_) return broken_off();
  return for_sidecar.store(std::move(sidecar), true, replace_checks, false);
}

void Api::replay_proxies(Node& node) {
  std::vector<HeldService> kept;
  for (const auto& [id, held] : node.local.services()) {
    if (held.as_registered) kept.push_back(held);
  }
  for (const auto& held : kept) {
    // Consul only logs a failure here.
    std::ignore =
        Api{node, {held.token}, false}.store(*held.as_registered, held.leaves_with_parent, false, false);
  }
}

HeldService Api::as_held(Service service, bool is_sidecar) const {
  // An in-process caller passes these fields too, but no register body has them.
  service.canary = {};
  service.token = {};
  service.task = service.port_label = service.key = service.origin = "";
  service.sidecar = {};
  HeldService held{.token = caller_.token, .leaves_with_parent = is_sidecar};
  if (node_.central_config.applies_to(service)) {
    held.as_registered = std::make_shared<const Service>(service);
    auto merged = service.proxy ? *service.proxy : Proxy{};
    node_.central_config.merge_into(merged);
    if (service.proxy || merged != Proxy{}) service.proxy = std::move(merged);
  }
  if (!is_proxy_or_gateway(service.kind, node_.options.profile)) service.proxy = {};
  service.checks.clear();
  held.service = std::make_shared<const Service>(std::move(service));
  return held;
}

// Consul stores the service and all its checks, and then starts the checks one by one. If one cannot start,
// it removes what is new, and restores nothing that it has overwritten.
Answer<> Api::store(Service service, bool is_sidecar, bool replace_checks, bool break_off) {
  if (auto admitted = admit_late(service, node_.options.profile); !admitted) return admitted;
  if (!node_.has_servers() && node_.central_config.applies_to(service)) {
    return refuse(500,
                  fmt::format("could not retrieve the central configuration of {}: No known Consul servers",
                              in_quotes(service.id.str())));
  }
  const auto id = service.id;
  const auto checks = service.checks;
  const bool is_new = local_.find_service(id) == nullptr;
  auto left_out = replace_checks ? local_.checks_of(id) : std::set<CheckId>{};
  std::set<CheckId> added;

  local_.put_service(as_held(std::move(service), is_sidecar));
  for (const auto& check : checks) {
    // If two new checks have the same ID, the later one's initial status applies.
    if (added.contains(check.id)) local_.remove_check(check.id);
    if (local_.find_check(check.id) == nullptr) added.insert(check.id);
    left_out.erase(check.id);
    local_.put_check(id, check, type_of(check.probe), caller_.token);
  }

  auto started = break_off ? Answer<>{broken_off()} : Answer<>{};
  for (const auto& check : checks) {
    if (started) started = may_run(check);
    if (started) local_.start_check(check);
  }
  if (started) {
    for (const auto& check : left_out) local_.remove_check(check);
    return {};
  }
  for (const auto& check : added) local_.remove_check(check);
  if (is_new) local_.forget_service(id);
  return started;
}

Answer<> Api::deregister_service(const ServiceId& id) {
  if (auto allowed = may_change(id); !allowed) return allowed;
  if (id.empty()) return refuse(500, "ServiceID missing");
  local_.remove_service(id);
  return {};
}

Answer<> Api::register_check(const ServiceId& service, Check check) {
  if (check.name.empty()) return refuse(400, "Missing check name");
  if (auto admitted = admit(check, node_.options.profile); !admitted) return admitted;
  if (check.id.empty()) check.id = check.name;

  const auto* owner = local_.find_service(service);
  const auto* replaced = local_.find_check(check.id);
  if (!caller_.may_on_check(Access::write, owner != nullptr ? owner->name : "") ||
      (replaced != nullptr && !caller_.may_on_check(Access::write, replaced->service_name))) {
    return permission_denied();
  }
  if (owner == nullptr && !service.empty()) {
    return refuse(is_old() ? 500 : 404, fmt::format("ServiceID {} does not exist", in_quotes(service.str())));
  }
  if (auto allowed = may_run(check); !allowed) {
    // Consul cleans up as if the check were new.
    local_.forget_check(check.id);
    return allowed;
  }
  local_.put_check(service, check, type_of(check.probe), caller_.token);
  local_.start_check(check);
  return {};
}

Answer<> Api::deregister_check(const CheckId& id) {
  if (auto allowed = may_change(id); !allowed) return allowed;
  if (id.empty()) return refuse(500, "CheckID missing");
  local_.remove_check(id);
  return {};
}

Answer<> Api::update_check(const CheckId& id, Health health, std::string output) {
  if (auto allowed = may_change(id); !allowed) return allowed;
  if (local_.report(id, health, std::move(output))) return {};
  return refuse(500, fmt::format("CheckID {} does not have associated TTL", in_quotes(id.str())));
}

Answer<> Api::set_maintenance(const ServiceId& id, const std::optional<std::string>& reason) {
  if (id.empty()) {
    if (!caller_.may_on_node(Access::write)) return permission_denied();
  } else {
    if (auto allowed = may_change(id); !allowed) return allowed;
    if (local_.find_service(id) == nullptr) {
      return refuse(404, "No service registered with ID " + in_quotes(id.str()));
    }
  }
  Check check{.name = id.empty() ? "Node Maintenance Mode" : "Service Maintenance Mode",
              .notes = reason.value_or(""),
              .id = id.empty() ? "_node_maintenance" : "_service_maintenance:" + id.str()};
  if (!reason) {
    local_.remove_check(check.id);
  } else if (local_.find_check(check.id) == nullptr) {
    if (check.notes.empty()) {
      check.notes = fmt::format(
          "Maintenance mode is enabled for this {}, but no reason was provided. This is a default message.",
          id.empty() ? "node" : "service");
    }
    local_.put_check(id, check, "maintenance", caller_.token);
  }
  return {};
}

// Only current Consul names the permission.
Answer<> Api::lacks(std::string_view permission) const {
  if (is_old()) return permission_denied();
  return refuse(403, fmt::format("Permission denied: token with AccessorID '{}' lacks permission {}",
                                 caller_.accessor, permission));
}

Answer<> Api::may_register(const Service& service) const {
  const auto* replaced = local_.find_service(service.id);
  const bool is_proxy = service.kind == ServiceKind::connect_proxy;
  for (const auto* name : {&service.name, replaced != nullptr ? &replaced->name : nullptr,
                           is_proxy ? &service.proxy->destination_service_name : nullptr}) {
    if (name != nullptr && !caller_.may_on_service(Access::write, *name)) {
      return lacks("'service:write' on " + in_quotes(*name));
    }
  }
  if (is_proxy && !is_old() && !caller_.may_on_mesh(Access::write) &&
      has_envoy_escape_hatch(*service.proxy)) {
    return lacks("'mesh:write'");
  }
  return {};
}

Answer<> Api::may_change(const ServiceId& id) const {
  const auto* held = local_.find_service(id);
  if (held == nullptr) return unknown("service", id.str());
  if (!caller_.may_on_service(Access::write, held->name)) return permission_denied();
  return {};
}

Answer<> Api::may_change(const CheckId& id) const {
  const auto* held = local_.find_check(id);
  if (held == nullptr) return unknown("check", id.str());
  if (!caller_.may_on_check(Access::write, held->service_name)) return permission_denied();
  return {};
}

// In Consul 1.7 only the ACL check looks the ID up, so without ACLs an unknown ID is no error.
Answer<> Api::unknown(std::string_view what, const std::string& id) const {
  if (!is_old()) return refuse(404, fmt::format("Unknown {} ID {}", what, in_quotes(id)));
  if (node_.acl.is_on()) return refuse(500, fmt::format("Unknown {} {}", what, in_quotes(id)));
  return {};
}

Answer<> Api::may_run(const Check& check) const {
  if (node_.options.script_checks || !std::holds_alternative<AgentScriptProbe>(check.probe)) return {};
  return refuse(500,
                "Scripts are disabled on this agent from remote calls; to enable, configure "
                "'enable_script_checks' to true");
}

int Api::sidecar_port(const ServiceId& parent) const {
  if (const auto* registered = local_.find_service(sidecar_id_of(parent))) return registered->port;
  std::set<int> taken;
  for (const auto& [id, held] : local_.services()) taken.insert(held.service->port);
  int port = 21000;
  while (taken.contains(port)) ++port;
  return port;
}

}  // namespace consul_sync::mocks
