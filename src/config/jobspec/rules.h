#pragma once

#include "config/jobspec/spec.h"

namespace consul_sync::jobspec {

/// Reports what Nomad would refuse in a job's services before it placed any group.
void check_rules(const JobSpec& job, hcl::Diagnostics& diagnostics);

}  // namespace consul_sync::jobspec
