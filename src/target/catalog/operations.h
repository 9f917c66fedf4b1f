#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/ownership.h"
#include "target/catalog/known_entries.h"
#include "target/target.h"

// Which operations each change takes. Every one is conditional on the index in `known`, so it fails if
// someone else has written the entry since. There are no operations if the catalog already has what is
// wanted.

namespace consul_sync::catalog {

using Operations = std::vector<consul::Operation>;

/// The part of a change that goes into one transaction.
struct Stage {
  Operations operations;
  bool is_last{true};  ///< Otherwise the next stage is worked out when this one has been written.
};

/// A missing node is created, one of ours is updated, and any other is left as it is. A change has one stage,
/// unless it renames a service or moves a node that has many checks.
Result<Stage> operations_for(const Action& action, const KnownEntries& known, const Ownership& ownership);

Result<Stage> operations_for_maintenance(const Service& service, const std::optional<std::string>& reason,
                                         const KnownEntries& known);

/// Each write is a Raft entry and wakes every watcher. So only a change of status, or a check's first output,
/// is written.
Result<Stage> operations_for(const CheckResult& result, const KnownEntries& known);

}  // namespace consul_sync::catalog
