#include "target/agent/register.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "model/ids.h"
#include "model/marks.h"
#include "model/registration.h"
#include "target/agent/node.h"
#include "target/errors.h"

// An agent that fails halfway through a registration keeps the service's new fields and marks, without its
// new checks. No list shows a check's settings, so the service would then look finished. Wherever a write may
// end halfway, a draft with an unconfirmed digest goes first, and the real digest only after all else has
// worked.

namespace consul_sync {
namespace {

bool has_agent_script(const Service& service) {
  const auto is_script = [](const Check& check) {
    return std::holds_alternative<AgentScriptProbe>(check.probe);
  };
  return std::ranges::any_of(service.checks, is_script) ||
         (service.sidecar && has_agent_script(*service.sidecar));
}

/// The agent keeps the last registration of a proxy or gateway, and applies it again whenever central
/// configuration changes. A maintenance check in that registration would come back after it has been ended.
bool replays_maintenance(const Service& part, const Service& parent) {
  return (&part != &parent || part.kind != ServiceKind::typical) &&
         std::ranges::count(part.checks, maintenance_check_id(part.id), &Check::id) > 0;
}

bool any_replays_maintenance(const Service& service) {
  return replays_maintenance(service, service) ||
         (service.sidecar && replays_maintenance(*service.sidecar, service));
}

Service without_replayed_maintenance(Service service) {
  for (auto* part : with_sidecar(service)) {
    if (!replays_maintenance(*part, service)) continue;
    std::erase_if(part->checks,
                  [&](const Check& check) { return check.id == maintenance_check_id(part->id); });
  }
  return service;
}

/// In the draft, each check that is to be reset has its stand-in's ID.
Service draft_of(Service service, const std::vector<CheckReset>& resets) {
  marks::make_unconfirmed(service);
  for (auto* part : with_sidecar(service)) {
    for (auto& check : part->checks) {
      const auto reset = std::ranges::find(resets, check.id, &CheckReset::check);
      if (reset != resets.end()) check.id = reset->stand_in;
    }
  }
  return service;
}

Result<> deregister_check_of(Agent& agent, const Service& service, const CheckId& check) {
  auto result = agent.deregister_check(check, service.token);
  // The check may be the sidecar's, which may have a token of its own.
  if (!result && result.error().kind == Error::Kind::denied && service.sidecar &&
      !service.sidecar->token.empty())
    return agent.deregister_check(check, service.sidecar->token);
  return result;
}

/// The stand-ins go first, so that the old checks remain if the agent refuses the new definitions.
Result<> send_draft(Agent& agent, const Service& service, const std::vector<CheckReset>& resets) {
  auto result = agent.register_service(draft_of(service, resets));
  for (const auto& reset : resets) {
    if (result && reset.placeholder)
      result = agent.register_check(reset.holder, *reset.placeholder, service.token);
    if (result) result = deregister_check_of(agent, service, reset.check);
  }
  return result;
}

/// New checks arrive before old ones leave, so the service is never without checks.
Result<> send_in_two_steps(Agent& agent, const Service& service, const std::vector<CheckReset>& resets) {
  auto result = send_draft(agent, service, resets).and_then([&] {
    return agent.register_service(without_replayed_maintenance(service));
  });
  for (const auto& reset : resets) {
    if (result) result = deregister_check_of(agent, service, reset.stand_in);
  }
  return result;
}

Result<> send_in_one_step(Agent& agent, const Service& service, const Update& update) {
  auto result = agent.register_service(service);
  const bool has_checks = !service.checks.empty() || service.sidecar;
  // The agent may have stored the new digest. The draft replaces it, even if the draft fails in the same way.
  if (!result && result.error().kind == Error::Kind::agent_fault && update.declaration_changed && has_checks)
    std::ignore = agent.register_service(draft_of(service, {}));
  return result;
}

/// A role must never be registered without the lease that limits it, and a registration that fails halfway
/// can store the role alone. So if the agent lacks the lease, it gets that first. A lease that it has is left
/// alone, because each retry would start it again.
Result<> send_lease_before_roles(Agent& agent, const Update& update) {
  const auto& service = update.service;
  if (marks::value_of(service, marks::roles_key).empty() || !update.lease_is_missing) return {};
  const auto lease = std::ranges::find(service.checks, lease_check_id(service.id), &Check::id);
  return lease == service.checks.end() ? Result<>{} : agent.register_check(service.id, *lease, service.token);
}

/// The agent learns of another tool's tags only at its next full sync, so they are read from the catalog. If
/// the token may not read the catalog, the agent's tags are used.
Result<> take_catalog_tags(Agent& agent, const NodeName& node, Service& service,
                           const std::vector<ServiceId>& parts) {
  if (parts.empty()) return {};
  const auto catalog = read_catalog(agent, node);
  if (!catalog) {
    const auto kind = catalog.error().kind;
    if (kind == Error::Kind::not_found || kind == Error::Kind::denied) return {};
    return fail(kind,
                "its tags may be another tool's, and the catalog cannot be read: " + catalog.error().message);
  }
  for (auto* part : with_sidecar(service)) {
    const auto listed = std::ranges::find(catalog->services, part->id, &Service::id);
    if (listed == catalog->services.end() || std::ranges::count(parts, part->id) == 0) continue;
    // A catalog that lags may still hold the tags that we declared before these.
    const bool lags = marks::owner_of(*listed) && !marks::same_declared_tags(*listed, *part);
    if (!lags) part->tags = listed->tags;
  }
  return {};
}

}  // namespace

Result<> send_registration(Agent& agent, const Register& registration) {
  const auto& [service, resets] = registration;
  // The agent rolls a new service back if it refuses a check, so that alone needs no draft.
  const bool needs_draft = !resets.empty() || any_replays_maintenance(service);
  auto result = needs_draft ? send_in_two_steps(agent, service, resets) : agent.register_service(service);
  return result.map_error(
      [&](const Error& error) { return explain_write("register", registration.service, error); });
}

Result<> send_update(Agent& agent, const Update& update) {
  auto service = update.service;
  auto result = take_catalog_tags(agent, update.node, service, update.keep_catalog_tags);
  if (result) result = send_lease_before_roles(agent, update);
  // An agent with script checks disabled is known to fail halfway.
  const bool needs_draft = !update.resets.empty() || any_replays_maintenance(service) ||
                           update.last_write_failed || update.may_edit_checks ||
                           (update.declaration_changed && has_agent_script(service));
  if (result) {
    result = needs_draft ? send_in_two_steps(agent, service, update.resets)
                         : send_in_one_step(agent, service, update);
  }
  for (const auto& check : update.stale_checks) {
    if (result) result = deregister_check_of(agent, service, check);
  }
  return result.map_error([&](const Error& error) { return explain_write("update", service, error); });
}

}  // namespace consul_sync
