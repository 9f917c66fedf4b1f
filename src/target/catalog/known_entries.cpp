#include "target/catalog/known_entries.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/collections.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "model/external.h"
#include "model/marks.h"

namespace consul_sync::catalog {
namespace {

using external::qualified;

std::string holder_key_of(const consul::CheckEntry& entry) {
  return lowercase(qualified(entry.state.node, entry.state.service).str());
}

}  // namespace

std::string key_of(const consul::NodeEntry& entry) { return lowercase(entry.node.name.str()); }
std::string key_of(const consul::ServiceEntry& entry) {
  return lowercase(qualified(entry.node, entry.service.id).str());
}
std::string key_of(const consul::CheckEntry& entry) {
  return lowercase(qualified(entry.state.node, entry.state.id).str());
}

Listing KnownEntries::replace(consul::CatalogListing listing) {
  *this = {};
  Listing lists;

  for (auto& entry : listing.entries.nodes) put(std::move(entry));
  // A plan of an adoption shows whether the checks change. Our own services have a digest for that.
  std::map<std::string, Service*> ownerless;
  for (auto& left = listing.entries.services; !left.empty(); left.pop_front()) {
    auto& entry = left.front();
    put(entry);
    auto& listed = lists.services.emplace_back(std::move(entry.service));
    listed.id = qualified(entry.node, listed.id);
    listed.node = reference_to(node(entry.node)->node);
    if (!marks::owner_of(listed)) ownerless.emplace(lowercase(listed.id.str()), &listed);
  }

  for (auto& left = listing.entries.checks; !left.empty(); left.pop_front()) {
    auto& entry = left.front();
    auto& listed = lists.checks.emplace_back(entry.state);
    listed.id = qualified(listed.node, listed.id);
    listed.service = qualified(listed.node, listed.service);
    // A check may name its service in another case.
    if (const auto* holder = service(listed.service)) listed.service = qualified(holder->node, holder->id);
    // Transactions drop a check's type, so a type that another tool wrote could never be put right.
    listed.type.clear();
    const auto adoptable = ownerless.find(holder_key_of(entry));
    if (auto defined = adoptable != ownerless.end() ? consul::defined_check(entry) : std::nullopt) {
      defined->id = listed.id;
      adoptable->second->checks.push_back(std::move(*defined));
    }
    put(std::move(entry));
  }
  for (const auto& [key, entry] : nodes_) lists.nodes.push_back(entry.node);
  for (const auto& name : listing.nodes_with_agents) {
    lists.checks.push_back({.id = qualified(name, external::agent_check_id()),
                            .service = qualified(name, ServiceId{}),
                            .health = Health::passing});
  }
  return lists;
}

const consul::NodeEntry* KnownEntries::node(const NodeName& name) const {
  return find_in(nodes_, lowercase(name.str()));
}

const KnownService* KnownEntries::service(const ServiceId& id) const {
  return find_in(services_, lowercase(id.str()));
}

const consul::CheckEntry* KnownEntries::check(const CheckId& id) const {
  return find_in(checks_, lowercase(id.str()));
}

std::vector<const consul::CheckEntry*> KnownEntries::checks_of(const ServiceId& id) const {
  std::vector<const consul::CheckEntry*> found;
  const auto* known = find_in(services_, lowercase(id.str()));
  if (known == nullptr) return found;
  for (const auto& key : known->check_keys) {
    const auto* entry = find_in(checks_, lowercase(key));
    if (entry != nullptr && holder_key_of(*entry) == lowercase(id.str())) found.push_back(entry);
  }
  return found;
}

std::vector<Service> KnownEntries::moving_with(const NodeName& node) const {
  std::vector<Service> moving;
  const auto prefix = qualified(node, ServiceId{}).str();
  for (auto at = services_.lower_bound(prefix); at != services_.end() && at->first.starts_with(prefix);
       ++at) {
    if (!at->second.has_address)
      moving.push_back({.meta = {{marks::owner_key, at->second.owner.str()}}, .id = at->first});
  }
  return moving;
}

std::vector<consul::NodeEntry> KnownEntries::empty_nodes() const {
  std::set<std::string> in_use;
  for (const auto& [key, entry] : services_) in_use.insert(lowercase(entry.node.str()));
  for (const auto& [key, entry] : checks_) in_use.insert(lowercase(entry.state.node.str()));
  std::vector<consul::NodeEntry> empty;
  for (const auto& [key, entry] : nodes_) {
    if (!in_use.contains(key)) empty.push_back(entry);
  }
  return empty;
}

void KnownEntries::put(consul::NodeEntry entry) {
  auto& known = nodes_[key_of(entry)];
  known = std::move(entry);
}

void KnownEntries::put(const consul::ServiceEntry& entry) {
  auto& known = services_[key_of(entry)];
  known.node = entry.node;
  known.id = entry.service.id;
  known.name = entry.service.name;
  known.index = entry.index;
  known.owner = marks::owner_of(entry.service).value_or(Owner{});
  known.has_address = !entry.service.address.empty();
}

void KnownEntries::put(consul::CheckEntry entry) {
  const auto key = key_of(entry);
  const auto holder = services_.find(holder_key_of(entry));
  if (holder != services_.end() && std::ranges::count(holder->second.check_keys, key) == 0)
    holder->second.check_keys.push_back(key);
  checks_[key] = std::move(entry);
}

void KnownEntries::erase(const consul::Operation& removal) {
  const auto erase_service = [&](const consul::ServiceEntry& entry) {
    for (const auto* check : checks_of(key_of(entry))) checks_.erase(key_of(*check));
    services_.erase(key_of(entry));
  };
  std::visit(Overloaded{erase_service, [&](const consul::NodeEntry& entry) { nodes_.erase(key_of(entry)); },
                        [&](const consul::CheckEntry& entry) { checks_.erase(key_of(entry)); }},
             removal.entry);
}

}  // namespace consul_sync::catalog
