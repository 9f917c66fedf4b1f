#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "conform/declaration.h"
#include "conform/view.h"

// The judge. It sees what a client of Consul sees, and knows no registrar's IDs or marks.

namespace consul_sync::mocks::conform {

/// What is wrong, or nothing.
using Objection = std::optional<std::string>;

/// A statement about the agent. It holds copies of what it needs, because any thread may test it.
struct Claim {
  std::string text;
  std::function<Objection(const View&)> test;
};

/// Each declared service is registered once, as declared, and no dropped one is.
Claim as_declared(Declaration declaration);

Claim gets_traffic(const std::string& name);
Claim gets_no_traffic(const std::string& name);
Claim has_fewer_checks_than(const std::string& name, std::size_t count);
/// An instance of that name has a check, not made by the registrar, whose ID begins with `id_prefix`.
Claim has_foreign_check(const std::string& name, const std::string& id_prefix, const std::string& what);
/// The neighbour is on the agent as it is now.
Claim is_untouched(const Instance& neighbour);

}  // namespace consul_sync::mocks::conform
