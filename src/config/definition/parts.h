#pragma once

#include <string_view>
#include <vector>

#include "config/definition/read.h"
#include "config/fields/ranges.h"
#include "consul_sync/workload.h"

namespace consul_sync::definition {

/// Reads a service's checks in the order in which Consul numbers them: those of `checks`, and then `check`.
std::vector<Check> read_checks(const fields::Fields& service, const ServiceId& id,
                               fields::ServiceRanges& ranges);

/// Reads the checks at the top level of a file.
void read_top_level_checks(const fields::Fields& file, Contents& contents);

/// Reads `http` and the keys that go with it, from a check or a role.
HttpProbe http_probe_of(const fields::Fields& check);

std::vector<Role> read_roles(const fields::Fields& service, fields::ServiceRanges& ranges);

/// Reads a map of strings, without their positions.
Meta plain_pairs(const fields::Fields& block, std::string_view key);

/// Reads the `weights` block of a service or a role.
std::optional<Weights> read_weights(const fields::Fields& holder);

/// Reads a service with the IDs that are written in it. `parent` is null unless the block is a
/// `sidecar_service`.
Service read_service(const fields::Fields& block, const Service* parent, fields::ServiceRanges& ranges);

/// Reads the `Definition` of a check in a body for `/v1/catalog/register`. It has the keys of an agent's
/// check.
std::optional<Check> read_check_definition(const fields::Fields& check, fields::CheckRanges& ranges);

Boxed<ExternalNode> read_node(const fields::Fields& service, fields::ServiceRanges& ranges);

/// Returns the service of a body for `/v1/catalog/register`, if it has one.
std::optional<Service> read_catalog_registration(const hcl::Data& root, fields::ValueReader& reader,
                                                 fields::ServiceRanges& ranges);

Boxed<Proxy> read_proxy(const fields::Fields& service, fields::ServiceRanges& ranges);

}  // namespace consul_sync::definition
