#include "plan/observed.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "base/text.h"

namespace consul_sync {

ExternalNode reference_to(const ExternalNode& node) {
  return {.name = node.name, .address = node.address, .skip_update = true};
}

Listing listing_of(std::vector<Service> services, std::vector<CheckState> checks) {
  Listing listing{.checks = {std::move_iterator{checks.begin()}, std::move_iterator{checks.end()}}};
  for (auto& service : services)
    listing.services.insert_or_assign(listing.services.end(), ServiceId{service.id}, std::move(service));
  return listing;
}

std::size_t Observed::IdHash::operator()(const ServiceId& id) const {
  return std::hash<std::string>{}(id.str());
}

std::size_t Observed::IdHash::operator()(const CheckId& id) const {
  return std::hash<std::string>{}(lowercase(id.str()));
}

Observed::Observed(std::vector<Service> services, std::vector<CheckState> checks) {
  add(listing_of(std::move(services), std::move(checks)));
}

const Service* Observed::find(const ServiceId& id) const {
  const auto found = services_.find(id);
  return found == services_.end() ? nullptr : &found->second;
}

const CheckState* Observed::find_check(const CheckId& id) const {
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

std::vector<const Service*> Observed::at_endpoint_of(const Service& service) const {
  return by_endpoint_.find(service);
}

std::vector<const Service*> Observed::case_twins_of(const ServiceId& id) const {
  return case_twins_.find(id);
}

const ExternalNode* Observed::find_node(const NodeName& name) const {
  const auto found = external_nodes_.find(lowercase(name.str()));
  return found == external_nodes_.end() ? nullptr : &found->second;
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
  while (!listing.services.empty()) {
    auto entry = listing.services.extract(listing.services.begin());
    // A later part is newer, as its checks are. The first token that showed the service is kept.
    if (const auto* earlier = find(entry.key())) entry.mapped().token = earlier->token;
    put(std::move(entry));
  }
  for (; !listing.checks.empty(); listing.checks.pop_front()) put(std::move(listing.checks.front()));
  for (const auto& node : listing.nodes) external_nodes_[lowercase(node.name.str())] = node;
  datacenter_ = std::move(listing.datacenter);
  esm_is_alive_ = listing.esm_is_alive;
}

void Observed::put(Service service) {
  std::map<ServiceId, Service> one;
  put(one.extract(one.emplace(ServiceId{service.id}, std::move(service)).first));
}

void Observed::put(std::map<ServiceId, Service>::node_type entry) {
  if (auto& node = entry.mapped().node; node && !node->skip_update) {
    auto& known = external_nodes_[lowercase(node->name.str())];
    known = std::exchange(*node, reference_to(*node));
  }
  auto [position, is_new, refused] = services_.insert(std::move(entry));
  auto& held = position->second;
  const bool moves = !is_new && !SameEndpoint::matches(held, refused.mapped());
  if (moves) by_endpoint_.remove(held);
  if (!is_new) held = std::move(refused.mapped());
  if (is_new || moves) by_endpoint_.add(held);
  if (is_new) case_twins_.add(held);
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
  const auto siblings = siblings_of_check_.find(id);
  if (siblings == siblings_of_check_.end()) return;
  auto& state = *std::ranges::find(*siblings->second, id, &CheckState::id);
  state.health = health;
  state.output = output;
}

void Observed::erase(const ServiceId& id) {
  for (const auto& check : checks_of(id)) siblings_of_check_.erase(check.id);
  checks_.erase(id);
  while (const auto further = further_endpoints_.extract(id)) by_endpoint_.remove(further.mapped());
  if (const auto found = services_.find(id); found != services_.end()) {
    by_endpoint_.remove(found->second);
    case_twins_.remove(found->second);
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
