#include "plan/observed.h"

#include <algorithm>
#include <functional>
#include <string>

#include "base/text.h"
#include "model/ports.h"

namespace consul_sync {
namespace {

std::size_t lowercase_hash(const ServiceId& id) { return std::hash<std::string>{}(lowercase(id.str())); }

template <class Index, class Predicate>
std::vector<const Service*> look_up(const Index& index, std::size_t hash, Predicate matches) {
  std::vector<const Service*> found;
  for (auto entry = index.lower_bound({hash, nullptr}); entry != index.end() && entry->first == hash;
       ++entry) {
    if (matches(*entry->second)) found.push_back(entry->second);
  }
  std::ranges::sort(found, {}, &Service::id);
  return found;
}

}  // namespace

Observed::Observed(std::vector<Service> services, std::vector<CheckState> checks) {
  add({std::move(services), std::move(checks)});
}

const Service* Observed::find(const ServiceId& id) const {
  const auto found = services_.find(id);
  return found == services_.end() ? nullptr : &found->second;
}

const CheckState* Observed::find_check(const CheckId& id) const {
  const auto service = service_of_check_.find(id);
  if (service == service_of_check_.end()) return nullptr;
  return &*std::ranges::find(checks_.at(service->second), id, &CheckState::id);
}

std::span<const CheckState> Observed::checks_of(const ServiceId& id) const {
  const auto found = checks_.find(id);
  return found == checks_.end() ? std::span<const CheckState>{} : found->second;
}

std::vector<const Service*> Observed::at_endpoint_of(const Service& service) const {
  return look_up(by_endpoint_, endpoint_hash(service),
                 [&](const Service& other) { return same_endpoint(service, other); });
}

std::vector<const Service*> Observed::case_twins_of(const ServiceId& id) const {
  return look_up(by_lowercase_id_, lowercase_hash(id), [&](const Service& other) {
    return other.id != id && lowercase(other.id.str()) == lowercase(id.str());
  });
}

void Observed::add(Lists lists) {
  for (auto& service : lists.services) {
    if (!services_.contains(service.id)) put(std::move(service));
  }
  for (auto& check : lists.checks) put(std::move(check));
}

void Observed::put(Service service) {
  const auto [entry, is_new] = services_.try_emplace(service.id);
  auto& held = entry->second;
  if (!is_new) unindex(held);
  held = std::move(service);
  by_endpoint_.emplace(endpoint_hash(held), &held);
  by_lowercase_id_.emplace(lowercase_hash(held.id), &held);
}

void Observed::put(CheckState check) {
  erase_check(check.id);
  if (!check.node.empty()) node_ = check.node;
  service_of_check_.emplace(check.id, check.service);
  auto& siblings = checks_[check.service];
  siblings.push_back(std::move(check));
}

void Observed::set_health(const CheckId& id, Health health, const std::string& output) {
  const auto* before = find_check(id);
  if (before == nullptr) return;
  auto state = *before;
  state.health = health;
  state.output = output;
  put(std::move(state));
}

void Observed::erase(const ServiceId& id) {
  for (const auto& check : checks_of(id)) service_of_check_.erase(check.id);
  checks_.erase(id);
  if (const auto found = services_.find(id); found != services_.end()) {
    unindex(found->second);
    services_.erase(found);
  }
}

void Observed::erase_check(const CheckId& id) {
  const auto entry = service_of_check_.extract(id);
  if (!entry) return;
  auto& siblings = checks_.at(entry.mapped());
  siblings.erase(std::ranges::find(siblings, entry.key(), &CheckState::id));
  if (siblings.empty()) checks_.erase(entry.mapped());
}

void Observed::unindex(const Service& service) {
  by_endpoint_.erase({endpoint_hash(service), &service});
  by_lowercase_id_.erase({lowercase_hash(service.id), &service});
}

std::size_t endpoint_hash(const Service& service) {
  const std::hash<std::string> hash;
  return (hash(service.name) * 31 + hash(service.address)) * 31 +
         static_cast<std::size_t>(default_port(service));
}

bool same_endpoint(const Service& a, const Service& b) {
  return default_port(a) == default_port(b) && a.name == b.name && a.address == b.address;
}

}  // namespace consul_sync
