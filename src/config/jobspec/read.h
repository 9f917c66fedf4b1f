#pragma once

#include <string>
#include <vector>

#include "config/fields/fields.h"
#include "config/jobspec/spec.h"

// One reader serves HCL and the JSON of Nomad's API: a layout's `spellings` say where their names differ.

namespace consul_sync::jobspec {

const fields::Layout& job_layout();
JobSpec read_job(const fields::Fields& block);

/// What a service's name may be made from.
struct NameParts {
  std::string job;
  std::string group;
  std::string task;  ///< Empty for a group's own services.
};

/// Of the `service` blocks in a group or task.
std::vector<ServiceSpec> read_services(const fields::Fields& parent, const NameParts& parts);

/// Of the `connect` block in a service.
void read_connect(const fields::Fields& block, ServiceSpec& service);

}  // namespace consul_sync::jobspec
