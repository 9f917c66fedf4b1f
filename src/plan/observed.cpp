#include "plan/observed.h"

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include "base/collections.h"
#include "base/text.h"
#include "model/ids.h"

namespace consul_sync {

ExternalNode reference_to(const ExternalNode& node) {
  return {.name = node.name, .address = node.address, .skip_update = true};
}

std::size_t Observed::IdHash::operator()(const ServiceId& id) const {
  return std::hash<std::string>{}(id.str());
}

std::size_t Observed::IdHash::operator()(const CheckId& id) const {
  return std::hash<std::string>{}(lowercase(id.str()));
}

Observed::Observed(std::vector<Service> services, std::vector<CheckState> checks) {
  for (auto& service : services) put(std::move(service));
  for (auto& check : checks) put(std::move(check));
}

const Service* Observed::find(const ServiceId& id) const { return find_in(services_, id); }

CheckState* Observed::find_to_change(const CheckId& id) const {
  const auto siblings = siblings_of_check_.find(id);
  if (siblings == siblings_of_check_.end()) return nullptr;
  return &*std::ranges::find(*siblings->second, id, &CheckState::id);
}

const CheckState* Observed::find_check_in_any_case(const CheckId& id) const {
  if (const auto* exact = find_check(id)) return exact;
  const auto bucket = siblings_of_check_.bucket(id);
  for (auto entry = siblings_of_check_.begin(bucket); entry != siblings_of_check_.end(bucket); ++entry) {
    if (lowercase(entry->first.str()) == lowercase(id.str())) return find_check(entry->first);
  }
  return nullptr;
}

std::span<const CheckState> Observed::checks_of(const ServiceId& id) const {
  const auto found = checks_.find(id);
  return found == checks_.end() ? std::span<const CheckState>{} : found->second;
}

std::vector<const Service*> Observed::case_twins_of(const ServiceId& id) const {
  const ServiceId lower{lowercase(id.str())};
  std::vector<const Service*> twins;
  for (auto at = with_capitals_.lower_bound({lower, {}}); at != with_capitals_.end() && at->first == lower;
       ++at) {
    if (at->second != id) twins.push_back(find(at->second));
  }
  if (const auto* twin = lower != id ? find(lower) : nullptr) twins.push_back(twin);
  return twins;
}

const ExternalNode* Observed::find_node(const NodeName& name) const {
  return find_in(external_nodes_, lowercase(name.str()));
}

Observed Observed::copy() const {
  Observed same;
  for (const auto& [id, service] : services_) same.put(service);
  for (const auto& [id, checks] : checks_) {
    for (const auto& check : checks) same.put(check);
  }
  same.node_ = node_;
  same.hidden_by_acls_ = hidden_by_acls_;
  same.external_nodes_ = external_nodes_;
  same.datacenter_ = datacenter_;
  same.esm_is_alive_ = esm_is_alive_;
  return same;
}

void Observed::add(Listing listing) {
  hidden_by_acls_ |= listing.hidden_by_acls;
  for (auto& left = listing.services; !left.empty(); left.pop_front()) {
    auto& service = left.front();
    // A later part is newer, as its checks are. The first token that showed the service is kept.
    if (const auto* earlier = find(service.id)) {
      service.token = earlier->token;
      // The checks of the earlier part have earned their status at another address.
      for (const auto& check : transformed(checks_of(service.id), &CheckState::id)) {
        if (!same_destination(*earlier, service) && check != maintenance_check_id(service.id))
          erase_check(check);
      }
    }
    put(std::move(service));
  }
  for (; !listing.checks.empty(); listing.checks.pop_front()) put(std::move(listing.checks.front()));
  for (const auto& node : listing.nodes) external_nodes_[lowercase(node.name.str())] = node;
  datacenter_ = std::move(listing.datacenter);
  esm_is_alive_ = listing.esm_is_alive;
}

void Observed::put(Service service) {
  if (auto& node = service.node; node && !node->skip_update) {
    auto& known = external_nodes_[lowercase(node->name.str())];
    known = std::exchange(*node, reference_to(*node));
  }
  const auto [position, is_new] = services_.try_emplace(service.id);
  auto& held = position->second;
  if (!is_new) by_endpoint_.remove(held);
  held = std::move(service);
  by_endpoint_.add(held);
  if (auto lower = lowercase(held.id.str()); lower != held.id.str())
    with_capitals_.emplace(std::move(lower), held.id);
}

void Observed::put(CheckState check) {
  if (!check.node.empty()) node_ = check.node;
  auto& siblings = checks_[check.service];
  if (const auto held = std::ranges::find(siblings, check.id, &CheckState::id); held != siblings.end()) {
    *held = std::move(check);
    return;
  }
  erase_check(check.id);
  siblings_of_check_.emplace(check.id, &siblings);
  siblings.push_back(std::move(check));
}

void Observed::add_endpoint(const Service& elsewhere) {
  if (std::ranges::count(at_endpoint_of(elsewhere), elsewhere.id, &Service::id) == 0)
    by_endpoint_.add(further_endpoints_.emplace(elsewhere.id, elsewhere)->second);
}

void Observed::set_health(const CheckId& id, Health health, const std::string& output) {
  if (auto* state = find_to_change(id)) std::tie(state->health, state->output) = std::tie(health, output);
}

void Observed::erase(const ServiceId& id) {
  for (const auto& check : checks_of(id)) siblings_of_check_.erase(check.id);
  checks_.erase(id);
  erase_without_checks(id);
}

void Observed::erase_without_checks(const ServiceId& id) {
  while (const auto further = further_endpoints_.extract(id)) by_endpoint_.remove(further.mapped());
  if (const auto found = services_.find(id); found != services_.end()) {
    by_endpoint_.remove(found->second);
    with_capitals_.erase({lowercase(id.str()), id});
    services_.erase(found);
  }
}

void Observed::erase_check(const CheckId& id) {
  const auto entry = siblings_of_check_.extract(id);
  if (!entry) return;
  auto& siblings = *entry.mapped();
  const auto check = std::ranges::find(siblings, entry.key(), &CheckState::id);
  if (siblings.size() > 1) {
    siblings.erase(check);
  } else {
    checks_.erase(checks_.find(check->service));
  }
}

}  // namespace consul_sync
