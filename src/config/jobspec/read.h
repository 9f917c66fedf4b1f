#pragma once

#include <string>
#include <vector>

#include "config/fields/fields.h"
#include "config/jobspec/spec.h"

// The same code reads HCL and the JSON of Nomad's API. A layout's `spellings` say where their keys differ.

namespace consul_sync::jobspec {

const fields::Layout& job_layout();
JobSpec read_job(const fields::Fields& block);

/// The names that `${JOB}`, `${TASKGROUP}` and `${TASK}` stand for in a service's name.
struct NameParts {
  std::string job;
  std::string group;
  std::string task;  ///< Empty for a group's own services.
};

/// Reads the `service` blocks of a group or task. A service that could not be read in full is left out.
std::vector<ServiceSpec> read_services(const fields::Fields& parent, const NameParts& parts);

/// Reads the `connect` block of a service.
void read_connect(const fields::Fields& block, ServiceSpec& service);

}  // namespace consul_sync::jobspec
