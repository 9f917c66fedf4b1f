#pragma once

#include "config/jobspec/spec.h"

namespace consul_sync::jobspec {

/// Reports what Nomad would refuse in a job's services before it placed any group. A service that breaks a
/// rule is removed from the job, so that the rest can still be placed and checked.
void enforce_rules(JobSpec& job, hcl::Diagnostics& diagnostics);

}  // namespace consul_sync::jobspec
