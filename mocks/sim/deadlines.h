#pragma once

#include "sim/process.h"

namespace consul_sync::mocks {

/// Throws `Violation` if the process is late with something, though nothing has disturbed it but another
/// service's slow write: a lease has lapsed, an edit is not written, or a case twin is not back in the
/// catalog.
void expect_on_time(const Process& process, const Declarations& declarations, const Environment& environment);

}  // namespace consul_sync::mocks
