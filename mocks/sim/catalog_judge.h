#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "consul_sync/workload.h"
#include "servers/store.h"

// The rules by which a run against the catalog is judged. They read the servers' entries, and use none of the
// product's code. Each throws `Violation`.

namespace consul_sync::mocks {

/// The address that every node is declared with.
inline constexpr auto external_address = "192.0.2.1";

/// An external service as its owner writes it, with plain IDs.
struct ExternalSpec {
  std::string node;
  std::string id;
  int port{};
  int version{};  ///< It is the service's tag.
  std::vector<std::string> checks;
};

struct CatalogFacts {
  std::string owner;
  std::vector<ExternalSpec> declared;
  /// For each check, the statuses that a writer may give it: those that a probe has found lately.
  std::map<Store::Key, std::set<std::string>> probed;
};

/// Judges what one transaction of ours has changed.
void judge_transaction(const Store& before, const Store& after, const CatalogFacts& facts);

/// Requires the catalog to equal what is declared. `status` is what every probe finds.
void judge_convergence(const Store& store, const CatalogFacts& facts, const std::string& status);

}  // namespace consul_sync::mocks
