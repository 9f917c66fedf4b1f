#include "target/catalog/known_entries.h"

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "base/text.h"
#include "model/external.h"

namespace consul_sync::catalog {
namespace {

using external::qualified;

template <class Value>
const Value* find_ignoring_case(const std::map<std::string, Value>& entries, const std::string& key) {
  const auto found = entries.find(lowercase(key));
  return found == entries.end() ? nullptr : &found->second;
}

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
  // A qualified ID cannot hold such a name. We create no such node, so none of our services is on one.
  const auto is_usable = [](const NodeName& name) { return name.str().find('/') == std::string::npos; };
  for (auto& entry : listing.entries.nodes) {
    if (is_usable(entry.node.name)) put(std::move(entry));
  }
  for (auto& entry : listing.entries.services) {
    if (!is_usable(entry.node)) continue;
    put(entry);
    auto& listed = lists.services.emplace_back(std::move(entry.service));
    listed.id = qualified(entry.node, listed.id);
    listed.node = node(entry.node)->node;
  }
  for (auto& entry : listing.entries.checks) {
    if (!is_usable(entry.state.node)) continue;
    auto& listed = lists.checks.emplace_back(entry.state);
    listed.id = qualified(listed.node, listed.id);
    listed.service = qualified(listed.node, listed.service);
    // A check may name its service in another case.
    if (const auto* holder = service(listed.service))
      listed.service = qualified(holder->node, holder->service.id);
    // Transactions drop a check's type, so a type that another tool wrote could never be put right.
    listed.type.clear();
    put(std::move(entry));
  }
  for (const auto& name : listing.nodes_with_agents) {
    lists.checks.push_back({.id = qualified(name, external::agent_check_id()),
                            .service = qualified(name, ServiceId{}),
                            .health = Health::passing});
  }
  return lists;
}

const consul::NodeEntry* KnownEntries::node(const NodeName& name) const {
  return find_ignoring_case(nodes_, name.str());
}

const consul::ServiceEntry* KnownEntries::service(const ServiceId& id) const {
  const auto* known = find_ignoring_case(services_, id.str());
  return known == nullptr ? nullptr : &known->entry;
}

const consul::CheckEntry* KnownEntries::check(const CheckId& id) const {
  return find_ignoring_case(checks_, id.str());
}

std::vector<consul::NodeEntry> KnownEntries::empty_nodes() const {
  std::vector<consul::NodeEntry> empty;
  for (const auto& [key, entry] : nodes_) {
    const auto prefix = qualified(entry.node.name, ServiceId{}).str();
    const auto first = services_.lower_bound(prefix);
    if (first == services_.end() || !first->first.starts_with(prefix)) empty.push_back(entry);
  }
  return empty;
}

void KnownEntries::put(consul::NodeEntry entry) {
  auto& known = nodes_[key_of(entry)];
  known = std::move(entry);
}

void KnownEntries::put(const consul::ServiceEntry& entry) {
  services_[key_of(entry)].entry = {
      entry.node, {.name = entry.service.name, .id = entry.service.id}, entry.index};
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
    const auto known = services_.extract(key_of(entry));
    if (!known) return;
    for (const auto& key : known.mapped().check_keys) {
      const auto found = checks_.find(key);
      if (found != checks_.end() && holder_key_of(found->second) == known.key()) checks_.erase(found);
    }
  };
  std::visit(Overloaded{erase_service, [&](const consul::NodeEntry& entry) { nodes_.erase(key_of(entry)); },
                        [&](const consul::CheckEntry& entry) { checks_.erase(key_of(entry)); }},
             removal.entry);
}

}  // namespace consul_sync::catalog
