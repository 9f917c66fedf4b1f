#pragma once

#include "config/definition/read.h"
#include "config/input/options.h"
#include "config/input/parse.h"

// An agent takes no external service, and the catalog takes no other.

namespace consul_sync::input {

/// Reports the services and checks of a definition file that the target cannot take.
void check_fit(const definition::Contents& contents, const Options& options, hcl::Diagnostics& diagnostics);

/// Returns the error for a job or for containers, which are given when the target is the catalog.
hcl::Diagnostic not_for_catalog(const ParsedInput& input, const Options& options);

}  // namespace consul_sync::input
