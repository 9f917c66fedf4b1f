#pragma once

#include <map>
#include <string>
#include <vector>

#include "consul/catalog_api.h"
#include "plan/observed.h"

namespace consul_sync::catalog {

/// What is kept of a service's entry.
struct KnownService {
  NodeName node;
  ServiceId id;
  std::string name;
  consul::Index index{};
  Owner owner;
  bool has_address{};
  std::vector<std::string> check_keys;  ///< Some of these may since have moved or gone.

  [[nodiscard]] consul::ServiceEntry entry() const { return {node, {.name = name, .id = id}, index}; }
};

/// The catalog's entries as we last read or wrote them. A conditional write needs an entry's index, and a
/// write of a check's status must repeat the rest of the check. Lookups ignore case, as the catalog does.
class KnownEntries {
 public:
  /// Replaces all entries, and returns the listing as the engine takes it, with qualified IDs.
  Listing replace(consul::CatalogListing listing);

  // Each returns null if there is no such entry. The IDs are qualified.
  [[nodiscard]] const consul::NodeEntry* node(const NodeName& name) const;
  [[nodiscard]] const KnownService* service(const ServiceId& id) const;
  [[nodiscard]] const consul::CheckEntry* check(const CheckId& id) const;

  /// The pointers last until the next change.
  [[nodiscard]] std::vector<const consul::CheckEntry*> checks_of(const ServiceId& id) const;

  /// Returns the services that have no address of their own, and so move with this node. Each has only its ID
  /// and its owner mark.
  [[nodiscard]] std::vector<Service> moving_with(const NodeName& node) const;

  /// Returns the nodes that have no service and no check.
  [[nodiscard]] std::vector<consul::NodeEntry> empty_nodes() const;

  void put(consul::NodeEntry entry);
  void put(const consul::ServiceEntry& entry);
  void put(consul::CheckEntry entry);
  /// Forgets the entry of an operation that has removed it. A service's checks go with it.
  void erase(const consul::Operation& removal);

 private:
  std::map<std::string, consul::NodeEntry> nodes_;
  std::map<std::string, KnownService> services_;
  std::map<std::string, consul::CheckEntry> checks_;
};

// Each returns text that is the same for two entries exactly if the catalog takes them for one.
std::string key_of(const consul::NodeEntry& entry);
std::string key_of(const consul::ServiceEntry& entry);
std::string key_of(const consul::CheckEntry& entry);

}  // namespace consul_sync::catalog
