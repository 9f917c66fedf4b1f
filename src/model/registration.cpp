#include "model/registration.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"
#include "model/body.h"
#include "model/claims.h"
#include "model/describe.h"
#include "model/external.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/roles.h"
#include "model/validate.h"
#include "model/words.h"

namespace consul_sync {
namespace {

using IdsByKey = std::map<ServiceId, ServiceId>;

Result<> refuse_violations(const Workload& workload) {
  Error all;
  for (const auto& violation : validate(workload)) {
    if (!all.message.empty()) all.message += '\n';
    all.message += invalid(workload.services[violation.service], violation.message).message;
  }
  if (all.message.empty()) return {};
  return fail(std::move(all));
}

Result<> refuse_misfits(const Workload& workload, const ProcessSettings& process) {
  for (const auto& service : workload.services) {
    const auto refuse = [&](std::string_view why) {
      return fail(invalid(service, fmt::format("service {} {}", in_quotes(service.name), why)));
    };
    if (service.node && process.external == false)
      return refuse("has a node, so it belongs in the catalog and not on an agent");
    if (!service.node && process.external == true)
      return refuse("has no node, so it belongs on an agent and not in the catalog");
    if (service.node && process.lease > Duration::zero())
      return refuse("cannot have a lease, because the catalog has none");
  }
  return {};
}

IdsByKey assign_service_ids(Workload& workload, const Owner& owner) {
  IdsByKey by_key;
  for (auto& service : workload.services) {
    if (service.id.empty()) service.id = hashed_id(owner, workload.id, service);
    if (!service.key.empty()) by_key.emplace(service.key, service.id);
    if (service.sidecar) service.sidecar->id = sidecar_id(service.id);
  }
  return by_key;
}

void apply_canary(Service& service, bool is_canary) {
  auto canary = std::exchange(service.canary, {});
  if (!is_canary || !canary) return;
  if (!canary->tags.empty()) service.tags = std::move(canary->tags);
  if (!canary->meta.empty()) service.meta = std::move(canary->meta);
}

void link_references(Service& service, const ServiceId& parent, const IdsByKey& by_key) {
  const auto link = [&](ServiceId& reference) {
    if (const auto found = by_key.find(reference); found != by_key.end()) reference = found->second;
  };
  if (service.proxy) link(service.proxy->destination_service_id);
  for (auto& check : service.checks) {
    auto* alias = std::get_if<AliasProbe>(&check.probe);
    if (alias == nullptr || !alias->node.empty()) continue;
    link(alias->service);
    if (alias->service.empty()) alias->service = parent;
  }
}

void identify_checks(Service& service) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> ranks;
  for (auto& check : service.checks) {
    if (check.id.empty()) {
      const auto type = type_of(check.probe);
      check.id = hashed_check_id(service, check.name, type, ranks[{check.name, type}]++);
    } else {
      check.notes.append(check.notes.empty() ? "" : " ").append(marks::check_note);
    }
  }
}

Check lease_check(const ServiceId& service, Duration lease) {
  return {.name = "consul-sync lease",
          .probe = TtlProbe{lease},
          .initial_status = Health::passing,
          .notes = "Passes while the consul-sync that registered this service is alive.",
          .deregister_critical_after = shortest_reap_delay,
          .id = lease_check_id(service)};
}

std::string hash_of_tags(const Tags& tags) {
  auto hash = hash_of({});
  for (const auto& tag : tags) hash = hash_of({hash, tag});
  return hash;
}

/// A service with as much meta as we allow, and with every other mark, has no room for one more.
bool has_room_for_source(const Service& marked) {
  std::set<std::string_view> of_roles;
  for (const auto& role : marked.roles) {
    for (const auto& [key, value] : role.meta) {
      if (!marked.meta.contains(key)) of_roles.insert(key);
    }
  }
  return marked.meta.size() + of_roles.size() + (marked.roles.empty() ? 0 : 1) < marks::max_meta_pairs;
}

Result<> add_marks(Service& service, const Owner& owner, const std::string& source,
                   const ProcessSettings& process) {
  const auto digest = digest_of(service);
  if (!digest) {
    return fail(
        invalid(service, fmt::format("service {}: {}", in_quotes(service.name), digest.error().message)));
  }
  // The agent copies the parent's meta, with the marks, to a sidecar that has no meta of its own. A sidecar
  // with tag override needs its own tags mark, so we make that copy here.
  auto& sidecar = service.sidecar;
  if (sidecar && sidecar->enable_tag_override && sidecar->meta.empty()) sidecar->meta = service.meta;
  for (auto* part : with_sidecar(service)) {
    if (part != &service && part->meta.empty() && !part->enable_tag_override) continue;
    part->meta[marks::source_key] = marks::source;
    part->meta[marks::owner_key] = owner.str();
    part->meta[marks::digest_key] = *digest;
    if (part->enable_tag_override)
      part->meta[marks::tags_key] = hash_of_tags(part->tags.empty() ? service.tags : part->tags);
    if (const auto lease = process.lease_of(service); lease > Duration::zero())
      part->meta[marks::lease_key] = format_duration(lease);
    if (has_local_script(service)) part->meta[marks::scripts_key] = "local";
    if (!process.instance.empty()) part->meta[marks::instance_key] = process.instance;
    if (!source.empty() && has_room_for_source(*part)) part->meta[marks::input_key] = source;
  }
  if (service.node) {
    service.node->meta[marks::source_key] = marks::source;
    service.node->meta[marks::owner_key] = owner.str();
  }
  return {};
}

}  // namespace

Result<std::vector<Registration>> resolve(Workload workload, const Owner& owner,
                                          const ProcessSettings& process) {
  std::ranges::for_each(workload.services, external::qualify_ids);
  const auto valid =
      validate(owner).and_then([&] { return refuse_misfits(workload, process); }).and_then([&] {
        return refuse_violations(workload);
      });
  if (!valid) return fail(valid.error());
  const auto by_key = assign_service_ids(workload, owner);
  std::vector<Registration> registrations;
  registrations.reserve(workload.services.size());
  for (auto& service : workload.services) {
    complete_roles(service);
    const auto lease = process.lease_of(service);
    for (auto* part : with_sidecar(service)) {
      apply_canary(*part, workload.canary);
      link_references(*part, service.id, by_key);
      identify_checks(*part);
      // The agent gives a sidecar with no checks an alias of its parent, so the parent's lease covers it.
      if (lease > Duration::zero() && (part == &service || !part->checks.empty())) {
        part->checks.push_back(lease_check(part->id, lease));
      }
    }
    if (auto marked = add_marks(service, owner, workload.source, process); !marked)
      return fail(marked.error());
    registrations.push_back({workload.id, std::move(service)});
  }
  return registrations;
}

Result<Desired> resolve_all(std::vector<Workload> workloads, const Owner& owner) {
  Desired desired;
  Claims claims;
  for (auto& workload : workloads) {
    auto registrations = resolve(std::move(workload), owner);
    if (!registrations) return fail(registrations.error());
    for (auto& registration : *registrations) {
      if (auto free = claims.check(registration); !free) return fail(free.error());
      const auto id = registration.service.id;
      if (const auto earlier = desired.find(id); earlier != desired.end()) {
        return fail(
            invalid(registration.service,
                    fmt::format("service {} is declared twice; the first is at {}",
                                describe(registration.service), printable(earlier->second.service.origin))));
      }
      claims.add(desired.emplace(id, std::move(registration)).first->second);
    }
  }
  return desired;
}

Result<std::string> digest_of(const Service& unmarked) {
  return register_body(unmarked).map([](const std::string& body) { return hash_of({body}); });
}

void run_scripts_locally(Service& service) {
  for (auto* part : with_sidecar(service)) {
    for (auto& check : part->checks) {
      const auto* script = std::get_if<AgentScriptProbe>(&check.probe);
      if (script != nullptr && script->docker_container_id.empty())
        check.probe = LocalScriptProbe{script->args};
    }
  }
}

void run_scripts_locally(Workload& workload) {
  for (auto& service : workload.services) run_scripts_locally(service);
}

bool is_probed_locally(const Check& check, const Service& service) {
  return service.node || std::holds_alternative<LocalScriptProbe>(check.probe);
}

bool has_local_script(const Service& service) {
  const auto is_local = [](const Check& check) {
    return std::holds_alternative<LocalScriptProbe>(check.probe);
  };
  return std::ranges::any_of(service.checks, is_local) ||
         (service.sidecar && has_local_script(*service.sidecar));
}

Duration lease_of(const Service& resolved) {
  return parse_duration(marks::value_of(resolved, marks::lease_key)).value_or(Duration{});
}

const Registration* find_holder(const Desired& desired, const ServiceId& id) {
  if (const auto own = desired.find(id); own != desired.end()) return &own->second;
  const auto parent_id = parent_of_sidecar(id);
  const auto parent = parent_id ? desired.find(*parent_id) : desired.end();
  return parent != desired.end() && parent->second.service.sidecar ? &parent->second : nullptr;
}

const Secret& token_for(const Service& service, const ServiceId& part) {
  const auto& sidecar = service.sidecar;
  return sidecar && sidecar->id == part && !sidecar->token.empty() ? sidecar->token : service.token;
}

void add_tokens(std::vector<Secret>& tokens, const Service& service) {
  if (!service.token.empty() && std::ranges::find(tokens, service.token) == tokens.end())
    tokens.push_back(service.token);
  if (service.sidecar) add_tokens(tokens, *service.sidecar);
}

std::vector<Secret> tokens_of(const Desired& desired) {
  std::vector<Secret> tokens;
  for (const auto& [id, registration] : desired) add_tokens(tokens, registration.service);
  return tokens;
}

Error invalid(const Service& service, const std::string& message) {
  return {Error::Kind::invalid,
          service.origin.empty() ? message : printable(service.origin) + ": " + message};
}

std::vector<const Service*> with_sidecar(const Service& service) {
  if (service.sidecar) return {&service, &*service.sidecar};
  return {&service};
}

std::vector<Service*> with_sidecar(Service& service) {
  if (service.sidecar) return {&service, &*service.sidecar};
  return {&service};
}

}  // namespace consul_sync
