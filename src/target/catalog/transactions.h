#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "target/catalog/operations.h"

namespace consul_sync::catalog {

/// Returns the next stage of one change, from what is known at that moment.
using Change = std::function<Result<Stage>(std::size_t number)>;

/// A connection, and the numbers of the changes that it carries, in order.
struct Share {
  consul::CatalogApi* api{};
  std::vector<std::size_t> changes{};
};

/// Makes the changes in as few transactions as Consul allows, and returns the result of each by its number. A
/// stage is never split between transactions. If Consul refuses one, the others are sent again without it.
/// What is written is recorded in `known`.
///
/// The shares are sent at the same time, so no two of them may touch one node.
std::vector<Result<>> commit(std::span<const Share> shares, const Change& change,
                             const std::optional<consul::Fence>& fence, KnownEntries& known);

}  // namespace consul_sync::catalog
