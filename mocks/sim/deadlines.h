#pragma once

#include "sim/process.h"

namespace consul_sync::mocks {

/// Throws `Violation` if the process is late with something, though nothing has disturbed it but another
/// service's slow write: a lease has lapsed, an edit, a removal or a change of role is not written, or a case
/// twin is not back in the catalog.
void expect_deadlines_met(const Process& process, const Environment& environment);

}  // namespace consul_sync::mocks
