#pragma once

#include "config/input/flags.h"
#include "config/input/input.h"
#include "config/jobspec/spec.h"

namespace consul_sync::input {

/// Places each group of a job that the options and the node allow. The result has no warnings of its own:
/// they, and any errors, go to `diagnostics`.
Loaded place_job(const jobspec::JobSpec& job, const Options& options, const Flags& flags,
                 const jobspec::Node& node, hcl::Diagnostics& diagnostics);

}  // namespace consul_sync::input
