#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "config/definition/top_level_check.h"
#include "config/fields/ranges.h"
#include "config/hcl/data.h"
#include "config/hcl/diagnostic.h"
#include "consul_sync/workload.h"

/// Reads Consul's service-definition files, alone or as part of an agent's configuration.
namespace consul_sync::definition {

enum class Ids {
  as_consul,  ///< Give each service and check the ID that Consul would give it.
  hashed,     ///< Leave the IDs to be derived. The ID that Consul would give becomes the service's key.
};

struct Contents {
  Workload workload{};
  /// Where each service of the workload was written. Unset for a service that could not be read in full.
  std::vector<std::optional<fields::ServiceRanges>> ranges{};
  std::vector<TopLevelCheck> top_level_checks{};
  std::vector<NodeCheck> node_checks{};
};

/// Whether the data is a body for `/v1/catalog/register`.
bool is_catalog_registration(const hcl::Data& root);

/// Whether a file's top-level keys are those of definitions or of an agent's configuration.
bool is_definition_file(const hcl::Data& root);

/// Reads the services and checks of one file. They are valid unless `diagnostics` has errors afterwards.
Contents read(const hcl::Data& root, WorkloadId id, Ids ids, hcl::Diagnostics& diagnostics);
/// The same with the caller's reader, for data that was evaluated.
Contents read(const hcl::Data& root, WorkloadId id, Ids ids, fields::ValueReader& reader);

/// Whether a top-level key is one that holds services or checks.
bool holds_definitions(std::string_view key);

/// Whether the file has settings of an agent besides its definitions.
bool is_agent_configuration(const hcl::Data& root);

/// The error for an alias check that has an `alias_node`, and names a service whose ID is hashed. Nothing in
/// a file tells whether that node is this one, so the alias cannot be pointed at the hashed ID.
hcl::Diagnostic alias_loses_target(hcl::Range where, std::string_view subject, const ServiceId& target);

}  // namespace consul_sync::definition
