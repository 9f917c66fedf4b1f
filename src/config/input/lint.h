#pragma once

#include "config/fields/ranges.h"
#include "config/hcl/data.h"

// Warnings about what Consul accepts but cannot make work. Only validation gives them.

namespace consul_sync::input {

/// Warns of a name that DNS cannot answer, and of an address with a port. Covers the checks and the sidecar.
void lint_service(const Service& service, const fields::ServiceRanges& ranges, hcl::Diagnostics& diagnostics);

/// Warns of a target with no port, and of a URL with no scheme.
void lint_check(const Check& check, const fields::CheckRanges& ranges, hcl::Diagnostics& diagnostics);

/// Warns of each `${...}` in the services and checks of a definition file, where nothing fills it in.
void lint_references(const hcl::Data& root, hcl::Diagnostics& diagnostics);

}  // namespace consul_sync::input
