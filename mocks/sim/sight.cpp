#include "sim/sight.h"

#include <algorithm>

#include "model/ids.h"

namespace consul_sync::mocks {

void Sight::listed_services(const Node& node, Moment now) {
  half_listed_.clear();
  for (const auto& [id, held] : node.local.services()) half_listed_.push_back(held.service);
  half_listed_at_ = now;
}

void Sight::listed_checks(const Node& node) {
  services_ = half_listed_;
  listed_at_ = half_listed_at_;
  for (const auto& [id, held] : node.local.checks()) {
    auto& seen = checks_[id];
    auto service = shared(held.state.service);
    seen = {service ? service : seen.service, held.state.health, is_operators(held, node), listed_at_};
  }
}

void Sight::wrote_service(const Node& node, const ServiceId& id) {
  removed(id);
  const auto held = node.local.services().find(id);
  if (held != node.local.services().end()) services_.push_back(held->second.service);
}

void Sight::wrote_check(const Node& node, const CheckId& id, Health health) {
  if (const auto* held = node.local.find_check(id))
    checks_[id] = {shared(held->state.service), health, false, listed_at_};
}

void Sight::removed(const ServiceId& id) {
  std::erase_if(services_, [&](const auto& seen) { return seen->id == id; });
}

std::shared_ptr<const Service> Sight::shared(const ServiceId& id) const {
  const auto found = std::ranges::find_if(services_, [&](const auto& seen) { return seen->id == id; });
  return found == services_.end() ? nullptr : *found;
}

const Service* Sight::service(const ServiceId& id) const { return shared(id).get(); }

const Sight::SeenCheck* Sight::last_of(const CheckId& id) const {
  const auto found = checks_.find(id);
  return found == checks_.end() ? nullptr : &found->second;
}

const Sight::SeenCheck* Sight::check(const CheckId& id) const {
  const auto* last = last_of(id);
  return last != nullptr && last->at == listed_at_ ? last : nullptr;
}

bool Sight::saw_health(const Service& at, Health health) const {
  return std::ranges::any_of(checks_, [&](const auto& entry) {
    const auto& seen = entry.second;
    return seen.health <= health && seen.service && is_at_same_place(*seen.service, at) &&
           entry.first != lease_check_id(seen.service->id);
  });
}

}  // namespace consul_sync::mocks
