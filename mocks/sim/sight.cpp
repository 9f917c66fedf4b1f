#include "sim/sight.h"

#include <algorithm>
#include <utility>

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
    note(id, {shared(held.state.service), held.state.health, is_operators(held, node), listed_at_});
  }
}

void Sight::note(const CheckId& id, SeenCheck now) {
  auto& seen = checks_[id];
  if (!now.service) now.service = seen.service;
  if (seen.service &&
      (seen.service->id != now.service->id || !is_at_same_place(*seen.service, *now.service))) {
    moved_on_.emplace_back(id, std::move(seen));
  }
  seen = std::move(now);
}

void Sight::wrote_service(const Node& node, const ServiceId& id) {
  removed(id);
  const auto held = node.local.services().find(id);
  if (held != node.local.services().end()) services_.push_back(held->second.service);
}

void Sight::wrote_check(const ServiceId& service, const CheckId& id, Health health) {
  note(id, {shared(service), health, false, listed_at_});
}

void Sight::reported(const CheckId& id, Health health) {
  if (const auto seen = checks_.find(id); seen != checks_.end()) seen->second.health = health;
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
  const auto proves = [&](const auto& entry) {
    const auto& seen = entry.second;
    return seen.health <= health && seen.service && is_at_same_place(*seen.service, at) &&
           entry.first != lease_check_id(seen.service->id);
  };
  return std::ranges::any_of(checks_, proves) || std::ranges::any_of(moved_on_, proves);
}

}  // namespace consul_sync::mocks
