#pragma once

#include <optional>
#include <string>

#include "plan/situation.h"

namespace consul_sync {

/// Why writing this service would touch a service or check of someone else's, if it would.
std::optional<std::string> find_conflict(const Service& wanted, const Situation& situation);

}  // namespace consul_sync
