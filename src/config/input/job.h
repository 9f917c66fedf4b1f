#pragma once

#include "config/input/batch.h"
#include "config/jobspec/spec.h"

namespace consul_sync::input {

/// Places each group of a job that the options and the node allow, and fills in `result`.
void place_job(const jobspec::JobSpec& job, const Options& options, const Settings& settings,
               const jobspec::Node& node, Purpose purpose, FileResult& result);

}  // namespace consul_sync::input
