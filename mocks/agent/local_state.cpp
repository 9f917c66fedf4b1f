#include "agent/local_state.h"

#include <algorithm>

#include "agent/admission.h"
#include "base/duration.h"

namespace consul_sync::mocks {

const Service* LocalState::find_service(const ServiceId& id) const {
  const auto found = services_.find(id);
  return found == services_.end() ? nullptr : found->second.service.get();
}

const HeldCheck* LocalState::find_check(const CheckId& id) const {
  const auto found = checks_.find(id);
  return found == checks_.end() ? nullptr : &found->second;
}

const std::set<CheckId>& LocalState::checks_of(const ServiceId& id) const {
  static const std::set<CheckId> none;
  const auto found = checks_by_service_.find(id);
  return found == checks_by_service_.end() ? none : found->second;
}

Health LocalState::health_of(const ServiceId& id) const {
  auto worst = Health::passing;
  for (const auto& check : checks_of(id)) worst = std::max(worst, checks_.at(check).state.health);
  return worst;
}

void LocalState::put_service(HeldService held) {
  const auto id = held.service->id;
  unsynced.services.insert(id);
  services_[id] = std::move(held);
}

void LocalState::remove_service(const ServiceId& id) {
  if (!services_.contains(id)) return;
  forget_service(id);
  for (const auto& check : std::set{checks_of(id)}) remove_check(check);
  const auto sidecar_id = sidecar_id_of(id);
  const auto sidecar = services_.find(sidecar_id);
  if (sidecar != services_.end() && sidecar->second.leaves_with_parent) remove_service(sidecar_id);
}

void LocalState::forget_service(const ServiceId& id) {
  unsynced.services.insert(id);
  if (const auto removed = services_.extract(id)) unsynced.removal_tokens[id] = removed.mapped().token;
}

void LocalState::set_tags(const ServiceId& id, Tags tags) {
  auto& held = services_.at(id);
  auto service = *held.service;
  service.tags = std::move(tags);
  held.service = std::make_shared<const Service>(std::move(service));
}

void LocalState::put_check(const ServiceId& service, const Check& check, std::string_view type,
                           const Secret& token) {
  const auto [slot, is_new] = checks_.try_emplace(check.id);
  auto& held = slot->second;
  if (auto earlier = forgotten_.extract(check.id)) held.runners_ = std::move(earlier.mapped().runners_);
  const auto former = held.state.service;
  if (!is_new) checks_by_service_.at(former).erase(check.id);
  checks_by_service_[service].insert(check.id);

  const auto* owner = find_service(service);
  held.state = {.id = check.id,
                .service = service,
                .name = check.name,
                .type = std::string{type},
                .health = is_new ? check.initial_status.value_or(Health::critical) : held.state.health,
                .notes = check.notes,
                .output = std::move(held.state.output),
                .node = node_};
  held.service_name = owner != nullptr ? owner->name : "";
  held.service_tags = owner != nullptr ? owner->tags : Tags{};
  held.token = token;
  held.interval = type == "ttl" ? Duration{} : check.interval;
  held.timeout = check.timeout;
  unsynced.checks.insert(check.id);
  refresh_aliases(service);
  if (!is_new && former != service) refresh_aliases(former);
}

void LocalState::start_check(const Check& check) {
  auto& held = checks_.at(check.id);
  held.start(check, now_, first_probe_within);
  arm(held);
  if (const auto* mirrored = held.aliased_service()) {
    aliases_.insert(check.id);
    refresh_aliases(*mirrored);
  }
}

void LocalState::remove_check(const CheckId& id) {
  forget_check(id);
  forgotten_.erase(id);
}

void LocalState::forget_check(const CheckId& id) {
  auto removed = checks_.extract(id);
  if (!removed) return;
  const auto& service = removed.mapped().state.service;
  alarms_.erase({removed.mapped().alarm_, id});
  aliases_.erase(id);
  unsynced.checks.insert(id);
  checks_by_service_.at(service).erase(id);
  if (checks_of(service).empty()) checks_by_service_.erase(service);
  refresh_aliases(service);
  forgotten_.insert(std::move(removed));
}

bool LocalState::report(const CheckId& id, Health health, std::string output) {
  const auto found = checks_.find(id);
  if (found == checks_.end()) return forgotten_.contains(id) && forgotten_.at(id).report(health, "", now_);
  const auto before = found->second.state.health;
  if (!found->second.report(health, std::move(output), now_)) return false;
  changed(found->second, before);
  return true;
}

void LocalState::set_probe_result(const std::string& target, Health health) {
  results_.by_target[target] = health;
  for (auto& [id, check] : checks_) arm(check);
}

void LocalState::advance_to(TimePoint now) {
  while (!alarms_.empty() && alarms_.begin()->first <= now) {
    now_ = alarms_.begin()->first;
    auto& check = checks_.at(alarms_.begin()->second);
    if (reaped_at(check) <= now_) {
      remove_service(ServiceId{check.state.service});
      continue;
    }
    const auto before = check.state.health;
    check.run(now_, results_);
    changed(check, before);
  }
  now_ = now;
}

void LocalState::restart(TimePoint now, bool keep_data) {
  now_ = started_ = now;
  while (!keep_data && !checks_.empty()) remove_check(CheckId{checks_.begin()->first});
  while (!keep_data && !services_.empty()) forget_service(ServiceId{services_.begin()->first});
  unsynced.removal_tokens.clear();
  // The agent loads checks apart from their services, so a kept registration has none after a restart.
  for (auto& [id, held] : services_) {
    if (!held.as_registered) continue;
    auto without_checks = *held.as_registered;
    without_checks.checks.clear();
    held.as_registered = std::make_shared<const Service>(std::move(without_checks));
  }
  forgotten_.clear();
  aliases_.clear();
  for (auto& [id, check] : checks_) {
    check.reload(now);
    arm(check);
    unsynced.checks.insert(id);
    if (check.aliased_service() != nullptr) aliases_.insert(id);
  }
  refresh_aliases({});
}

void LocalState::forget_sidecar_links() {
  for (auto& [id, held] : services_) held.leaves_with_parent = false;
}

// A change of output alone reaches the catalog minutes later, so it wakes no blocking query.
void LocalState::changed(HeldCheck& check, Health before) {
  arm(check);
  if (check.state.health == before) return;
  unsynced.checks.insert(check.state.id);
  refresh_aliases(check.state.service);
}

// An alias mirrors the node's checks too, so the empty ID refreshes every alias.
void LocalState::refresh_aliases(const ServiceId& service) {
  for (const auto& id : aliases_) {
    auto& alias = checks_.at(id);
    const auto& mirrored = *alias.aliased_service();
    if (!service.empty() && mirrored != service.str()) continue;
    const auto health = std::max(health_of(mirrored), health_of({}));
    const auto before = alias.state.health;
    alias.update(health, health == Health::passing ? "All checks passing." : "Aliased check failing.", now_);
    changed(alias, before);
  }
}

void LocalState::arm(HeldCheck& check) {
  const auto alarm = std::min(check.next_run(now_, results_), reaped_at(check));
  if (alarm == check.alarm_) return;
  alarms_.erase({check.alarm_, check.state.id});
  check.alarm_ = alarm;
  if (alarm != TimePoint::max()) alarms_.emplace(alarm, check.state.id);
}

TimePoint LocalState::reaped_at(const HeldCheck& check) const {
  constexpr Duration sweep_interval = std::chrono::seconds{30};
  const auto reapable = check.reapable_after();
  if (!reapable || !services_.contains(check.state.service)) return TimePoint::max();
  return after(*reapable, sweep_interval - (*reapable - started_) % sweep_interval);
}

}  // namespace consul_sync::mocks
