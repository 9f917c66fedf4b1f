#pragma once

#include <vector>

#include "config/fields/fields.h"

// Some keys change what Nomad registers in a way that only a scheduler could follow. These functions find
// such keys in one block. They are reported only if a service that they concern is declared.

namespace consul_sync::jobspec {

using Warnings = std::vector<hcl::Diagnostic>;

/// Each returns words such as `while a dispatched job runs`, or nothing for a job or task that always runs.
fields::Text when_job_runs(const fields::Fields& job);
fields::Text when_task_runs(const fields::Fields& task);

Warnings unsupported_in_job(const fields::Fields& job);
/// For the `consul` block of a group or task, and for a service. Both can choose a Consul cluster.
Warnings unsupported_choice_of_consul(const fields::Fields& block);

}  // namespace consul_sync::jobspec
