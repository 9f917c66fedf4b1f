#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/registration.h"
#include "plan/observed.h"

namespace consul_sync::status {

/// Returns the owners that have a service with a declared ID or name. A hashed ID depends on the owner, so a
/// name is the only sign that another owner may have registered the same declaration.
std::vector<Owner> possible_holders(const Desired& desired, const Observed& agent);

/// Returns the names of the owner's services and containers, or of every owner's.
std::vector<std::string> names_in(const Observed& agent, const std::optional<Owner>& owner);

/// Returns how many of the declared services the owner has registered.
std::size_t count_held(const Desired& desired, const Owner& owner, const Observed& agent);

}  // namespace consul_sync::status
