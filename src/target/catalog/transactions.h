#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "target/catalog/operations.h"

namespace consul_sync::catalog {

/// Returns the operations of one change, from what is known at that moment.
using Change = std::function<Result<Operations>(std::size_t number)>;

/// Makes `count` changes in as few transactions as Consul allows, and returns the result of each. A change is
/// never split between transactions. If Consul refuses one, the others are sent again without it.
/// What is written is recorded in `known`.
std::vector<Result<>> commit(std::size_t count, const Change& change,
                             const std::optional<consul::Fence>& fence, consul::CatalogApi& api,
                             KnownEntries& known);

}  // namespace consul_sync::catalog
