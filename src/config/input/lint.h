#pragma once

#include "config/definition/read.h"
#include "config/fields/guess.h"
#include "config/fields/ranges.h"
#include "config/hcl/data.h"

// Finds what Consul accepts but cannot make work. Only validation calls the `lint_` functions.

namespace consul_sync::input {

/// Warns of a name that DNS cannot answer, and of an address with a port. Covers the checks and the sidecar.
void lint_service(const Service& service, const fields::ServiceRanges& ranges, hcl::Diagnostics& diagnostics);

/// Warns of a target with no port, and of a URL with no scheme.
void lint_check(const Check& check, const fields::CheckRanges& ranges, hcl::Diagnostics& diagnostics);

/// Warns of each `${...}` in the services and checks of a definition file, where nothing fills it in.
void lint_references(const hcl::Data& root, hcl::Diagnostics& diagnostics);

/// Reports each `${...}` in a name, an address or a check's target, where it keeps clients from the service.
void report_unfilled_references(const definition::Contents& contents, fields::Guesses guesses,
                                hcl::Diagnostics& diagnostics);

}  // namespace consul_sync::input
