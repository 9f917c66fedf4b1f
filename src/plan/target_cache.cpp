#include "plan/target_cache.h"

#include <algorithm>
#include <utility>

#include "model/ids.h"
#include "model/marks.h"
#include "model/mesh.h"
#include "model/registration.h"
#include "model/words.h"
#include "plan/maintenance.h"
#include "plan/own_checks.h"

namespace consul_sync {
namespace {

/// Fills in what the agent fills in, as far as a later step depends on it.
void fill_in_sidecar(Service& sidecar, const Service& parent, const Service* before) {
  sidecar.kind = ServiceKind::connect_proxy;
  sidecar.token = token_for(parent, sidecar.id);
  if (sidecar.name.empty()) sidecar.name = parent.name + "-sidecar-proxy";
  if (sidecar.meta.empty()) sidecar.meta = parent.meta;
  if (sidecar.tags.empty()) sidecar.tags = parent.tags;
  if (sidecar.port == 0 && before != nullptr) sidecar.port = before->port;
  if (!sidecar.proxy) sidecar.proxy = Proxy{};
  auto& proxy = *sidecar.proxy;
  if (proxy.destination_service_name.empty()) proxy.destination_service_name = parent.name;
  if (proxy.destination_service_id.empty()) proxy.destination_service_id = parent.id;
  if (sidecar.checks.empty()) sidecar.checks = default_sidecar_checks(parent.id);
}

/// Returns a check as the agent lists it just after its first registration.
CheckState state_of(const Check& check, const ServiceId& service) {
  return {.id = check.id,
          .service = service,
          .name = check.name,
          .type = std::string{type_of(check.probe)},
          .health = check.initial_status.value_or(Health::critical),
          .notes = check.notes};
}

}  // namespace

void TargetCache::begin_list() { incoming_.emplace(); }

Observed TargetCache::finish_list(const ListRules& rules) {
  auto [parts, reports] = std::move(*incoming_);
  incoming_.reset();
  Observed listed;
  for (auto& part : parts) {
    if (&part == &parts.front() && !rules.is_unreliable) {
      listed.add({.checks = std::exchange(part.checks, {})});
      release_services_of(part, listed);
    }
    listed.add(std::move(part));
  }
  for (const auto& [check, report] : reports) listed.set_health(check, report.first, report.second);
  std::set<ServiceId> kept;
  if (rules.is_unreliable) {
    for (const auto& [id, service] : listed.services()) {
      if (rules.is_unreliable(service)) kept.insert(id);
    }
  }
  for (const auto& id : kept) keep_cached(id, kept, rules, listed);
  keep_vanished_maintenance(rules, listed);
  lost_.compare(observed_, listed, rules.worth_remembering, unseen_, rules.lost_health_expires_at);
  std::erase_if(unseen_,
                [&](const CheckId& check) { return !kept.contains(observed_.find_check(check)->service); });
  return std::exchange(observed_, std::move(listed));
}

/// Frees the cached copy of each service that is listed again and has lost nothing. The comparison of the two
/// lists does not need it, and the new copy can then have its memory.
void TargetCache::release_services_of(const Listing& part, const Observed& listed) {
  const auto is_listed = [&](const CheckState& check) { return listed.find_check(check.id) != nullptr; };
  for (const auto& service : part.services) {
    if (lost().find(service.id) == nullptr && std::ranges::all_of(observed_.checks_of(service.id), is_listed))
      observed_.erase_without_checks(service.id);
  }
}

/// Replaces one service in the new list by the cached one. The list is still right about another tool's
/// checks, about a check whose health has got worse, and about the lease, whose status holds at any address.
void TargetCache::keep_cached(const ServiceId& id, const std::set<ServiceId>& kept, const ListRules& rules,
                              Observed& listed) {
  const std::vector shown(listed.checks_of(id).begin(), listed.checks_of(id).end());
  listed.erase(id);
  if (const auto* cached = observed_.find(id)) listed.put(*cached);
  for (auto check : observed_.checks_of(id)) {
    // Another service has taken the check's ID, and no write of ours explains that.
    const auto* taken = listed.find_check(check.id);
    if (taken != nullptr && (!kept.contains(taken->service) || !marks::is_marked(*taken))) continue;
    if (std::ranges::count(shown, check.id, &CheckState::id) == 0) {
      unseen_.insert(check.id);
      if (rules.cached_health_has_expired) check.health = Health::critical;
    }
    listed.put(std::move(check));
  }
  for (const auto& check : shown) {
    const auto* cached = listed.find_check(check.id);
    if (!marks::is_marked(check) && (cached == nullptr || marks::is_marked(*cached))) {
      listed.put(check);
    } else if (cached != nullptr && (check.health > cached->health || check.id == lease_check_id(id))) {
      listed.set_health(check.id, check.health, check.output);
    }
  }
}

/// The services are read before the checks. One that the agent loses in between seems to have left
/// maintenance mode, and its repair would give it traffic. So the end of the mode is believed only when two
/// lists show it.
void TargetCache::keep_vanished_maintenance(const ListRules& rules, Observed& listed) {
  const auto doubted_before = std::exchange(maintenance_in_doubt_, {});
  for (const auto& [id, service] : listed.services()) {
    // Any check that is left shows that the service was still there.
    if (!listed.checks_of(id).empty() || doubted_before.contains(id)) continue;
    const auto* mode = find_maintenance(id, observed_.find(id) != nullptr ? observed_ : lost());
    if (mode == nullptr || !rules.worth_remembering(service)) continue;
    listed.put(*mode);
    maintenance_in_doubt_.insert(id);
  }
}

void TargetCache::record(const Action& action, Outcome outcome) {
  const auto& service = service_of(action);
  for (const auto& reset : resets_of(action)) record_reset(reset);
  if (std::holds_alternative<Register>(action)) {
    record_registration(service);
  } else if (const auto* update = std::get_if<Update>(&action)) {
    // An update does not send the maintenance mode, so it cannot have repaired a loss that a list has shown.
    if (const auto* mode = find_maintenance(service.id, lost())) observed_.put(*mode);
    record_registration(service);
    for (const auto& check : update->stale_checks) erase_check(check);
  } else if (const auto* stop = std::get_if<Stop>(&action)) {
    put_check(service.id, stop_check(service.id));
    for (const auto& check : stop->stale_checks) erase_check(check);
  } else if (outcome == Outcome::evicting) {
    put_check(service.id, eviction_check(service.id));
  } else {
    erase(service.id);
  }
}

void TargetCache::record_maintenance(const ServiceId& service, const std::optional<std::string>& reason) {
  // A list may have shown meanwhile that the agent lost the service. Its repair must have the new mode.
  if (observed_.find(service) == nullptr) {
    return lost_.set_maintenance(
        service,
        reason ? std::optional{state_of(maintenance_check(service, *reason), service)} : std::nullopt);
  }
  if (reason) return put_check(service, maintenance_check(service, *reason));
  erase_check(maintenance_check_id(service));
}

void TargetCache::record_report(const CheckId& check, Health health, const std::string& output) {
  observed_.set_health(check, health, output);
  unseen_.erase(check);
  if (incoming_) incoming_->reports.insert_or_assign(check, std::pair{health, output});
}

void TargetCache::distrust_health_of(const Service& sent) {
  for (const auto* part : with_sidecar(sent)) {
    for (const auto& check : observed_.checks_of(part->id)) unseen_.insert(check.id);
  }
}

void TargetCache::record_reset(const CheckReset& reset) {
  erase_check(reset.check);
  if (reset.placeholder) put_check(reset.holder, *reset.placeholder);
}

void TargetCache::record_registration(const Service& sent) {
  record_part(sent, sent);
  if (sent.sidecar) record_part(*sent.sidecar, sent);
}

void TargetCache::record_part(const Service& part, const Service& parent) {
  auto held = part;
  held.sidecar = {};
  std::string{}.swap(held.origin);
  if (&part != &parent) fill_in_sidecar(held, parent, observed_.find(part.id));
  // A check that was listed without its service may have earned its status at any address.
  if (observed_.find(part.id) == nullptr) distrust_health_of(held);
  for (const auto& check : std::exchange(held.checks, {})) put_check(part.id, check);
  observed_.put(std::move(held));
  lost_.forget(part.id);
}

void TargetCache::put_check(const ServiceId& service, const Check& check) {
  auto state = state_of(check, service);
  if (const auto* before = observed_.find_check(check.id)) {
    state.health = before->health;
    state.output = before->output;
    state.node = before->node;
  } else if (const auto* remembered = lost().find_check(check.id);
             remembered != nullptr && check.id != lease_check_id(service)) {
    // The status that was sent may have become too old while the write was under way. A lease's is its own.
    state.health = std::max(state.health, remembered->health);
  } else {
    unseen_.insert(check.id);
  }
  observed_.put(std::move(state));
}

void TargetCache::erase_check(const CheckId& id) {
  observed_.erase_check(id);
  unseen_.erase(id);
}

void TargetCache::erase(const ServiceId& id) {
  for (const auto& check : observed_.checks_of(id)) unseen_.erase(check.id);
  observed_.erase(id);
  lost_.forget(id);
}

}  // namespace consul_sync
