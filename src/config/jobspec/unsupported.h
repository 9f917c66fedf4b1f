#pragma once

#include <vector>

#include "config/fields/fields.h"

// Some keys change what Nomad registers in a way that only a scheduler could follow. Each function returns a
// warning for every such key in one block. The warnings are shown only if a service that they concern is
// declared.

namespace consul_sync::jobspec {

using Warnings = std::vector<hcl::Diagnostic>;

Warnings unsupported_in_job(const fields::Fields& job);
Warnings unsupported_in_task(const fields::Fields& task);
/// For the `consul` block of a group or task, and for a service. Both can choose a Consul cluster.
Warnings unsupported_choice_of_consul(const fields::Fields& block);

}  // namespace consul_sync::jobspec
