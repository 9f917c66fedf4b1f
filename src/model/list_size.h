#pragma once

#include <cstddef>
#include <span>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

// An agent accepts more services than fit in a reply that we can read. Once its list is too long, we could
// neither update nor remove any of them, so such a declaration is refused before anything is written.

namespace consul_sync {

/// An estimate of the bytes that services take in the agent's list of services, and in its list of checks.
struct ListSize {
  std::size_t services{};
  std::size_t checks{};

  /// These count the service with its sidecar and its checks.
  void add(const Service& service);
  void subtract(const Service& service);
  /// Counts a service as the agent has listed it, with its checks apart.
  void add(const Service& listed, std::span<const CheckState> its_checks);
};

/// Fails if a change from `before` to `after` makes a list longer, and too long to read.
Result<> check_list_growth(const ListSize& before, const ListSize& after);

}  // namespace consul_sync
