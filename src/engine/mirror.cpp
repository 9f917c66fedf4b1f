#include "engine/mirror.h"

#include <utility>

#include "model/ids.h"
#include "model/mesh.h"
#include "model/registration.h"
#include "model/words.h"

namespace consul_sync {
namespace {

// What the agent makes of a sidecar, as far as a later plan looks.
void fill_in_sidecar(Service& sidecar, const Service& parent, const Service* before) {
  sidecar.kind = ServiceKind::connect_proxy;
  sidecar.token = parent.token;
  if (sidecar.name.empty()) sidecar.name = parent.name + "-sidecar-proxy";
  if (sidecar.meta.empty()) sidecar.meta = parent.meta;
  if (sidecar.tags.empty()) sidecar.tags = parent.tags;
  if (sidecar.port == 0 && before != nullptr) sidecar.port = before->port;
}

}  // namespace

Observed Mirror::finish_list(const std::function<bool(const Service&)>& is_wanted) {
  auto listed = std::exchange(incoming_, {});
  std::vector<ServiceId> obsolete;
  for (const auto& [id, service] : lost_.services()) {
    if (!is_wanted(service)) obsolete.push_back(id);
  }
  for (const auto& id : obsolete) lost_.erase(id);
  for (const auto& [id, service] : observed_.services()) {
    if (is_wanted(service)) remember(service, listed);
  }
  // A write whose answer was lost may have moved a service, and its health stays behind at the old address.
  for (const auto& [id, service] : listed.services()) {
    const auto* earlier = lost_.find(id);
    if (earlier != nullptr && is_wanted(service) && !same_endpoint(*earlier, service)) lost_.erase(id);
  }
  unproven_.clear();
  return std::exchange(observed_, std::move(listed));
}

void Mirror::remember(const Service& before, const Observed& listed) {
  const bool still_there = listed.find(before.id) != nullptr;
  bool lost_any = !still_there;
  for (const auto& check : observed_.checks_of(before.id)) {
    if (listed.find_check(check.id) != nullptr) {
      lost_.erase_check(check.id);
    } else if (!still_there || check.id != maintenance_check_id(before.id)) {
      auto remembered = check;
      if (unproven_.contains(check.id)) remembered.health = Health::critical;
      lost_.put(std::move(remembered));
      lost_any = true;
    }
  }
  // On a service that is there, the end of maintenance is someone's decision.
  if (still_there) lost_.erase_check(maintenance_check_id(before.id));
  if (lost_any) lost_.put(before);
}

void Mirror::distrust_lost(const ServiceId& id) {
  const auto remembered = lost_.checks_of(id);
  for (auto& check : std::vector(remembered.begin(), remembered.end())) {
    check.health = Health::critical;
    lost_.put(std::move(check));
  }
}

void Mirror::wrote(const Service& sent, const std::vector<CheckReset>& resets,
                   const std::vector<CheckId>& removed) {
  for (const auto& reset : resets) {
    erase_check(reset.check);
    if (reset.placeholder) put_check(reset.holder, *reset.placeholder);
  }
  for (const auto* part : with_sidecar(sent)) wrote_part(*part, sent);
  for (const auto& id : removed) erase_check(id);
}

void Mirror::wrote_part(const Service& part, const Service& parent) {
  auto held = part;
  held.sidecar = {};
  auto checks = std::exchange(held.checks, {});
  if (&part != &parent) {
    fill_in_sidecar(held, parent, observed_.find(part.id));
    if (checks.empty()) checks = default_sidecar_checks(parent.id);
  }
  for (const auto& check : checks) put_check(part.id, check);
  observed_.put(std::move(held));
  lost_.erase(part.id);
}

void Mirror::put_check(const ServiceId& service, const Check& check) {
  CheckState state{.id = check.id,
                   .service = service,
                   .name = check.name,
                   .type = std::string{type_of(check.probe)},
                   .health = check.initial_status.value_or(Health::critical),
                   .notes = check.notes};
  if (const auto* before = observed_.find_check(check.id)) {
    state.health = before->health;
    state.output = before->output;
    state.node = before->node;
  } else if (lost_.find_check(check.id) == nullptr) {
    unproven_.insert(check.id);
  }
  observed_.put(std::move(state));
}

void Mirror::set_health(const CheckId& id, Health health, const std::string& output) {
  observed_.set_health(id, health, output);
  incoming_.set_health(id, health, output);
  unproven_.erase(id);
}

void Mirror::erase_check(const CheckId& id) {
  observed_.erase_check(id);
  unproven_.erase(id);
}

void Mirror::erase(const ServiceId& id) {
  for (const auto& check : observed_.checks_of(id)) unproven_.erase(check.id);
  observed_.erase(id);
  lost_.erase(id);
}

}  // namespace consul_sync
