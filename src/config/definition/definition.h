#pragma once

#include "config/hcl/data.h"
#include "config/hcl/diagnostic.h"
#include "consul_sync/workload.h"

/// Consul's service-definition files, alone or as part of an agent's configuration.
namespace consul_sync::definition {

enum class Ids {
  as_consul,  ///< The IDs that Consul would give.
  hashed,     ///< None, so that they are derived. What Consul would give becomes the service's key.
};

/// Whether a file's top-level keys are those of definitions or of an agent's configuration.
bool is_definition_file(const hcl::Data& root);

/// The services of one file. They are valid unless `diagnostics` has errors.
Workload read(const hcl::Data& root, WorkloadId id, Ids ids, hcl::Diagnostics& diagnostics);

}  // namespace consul_sync::definition
