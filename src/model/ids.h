#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "consul_sync/workload.h"

// These IDs are stored in Consul and must be recognised by every later release: never change how one is made.

namespace consul_sync {

/// Lowercase base32 of XXH3-128 over the parts, each preceded by its length: 26 characters.
std::string hash_of(std::initializer_list<std::string_view> parts);

ServiceId hashed_id(const Owner& owner, const WorkloadId& workload, const Service& service);

/// `rank` counts the service's earlier checks with the same name and type.
CheckId hashed_check_id(const Service& service, std::string_view name, std::string_view type,
                        std::size_t rank);

/// The ID of a check that we add for a purpose of our own.
CheckId lease_check_id(const ServiceId& service);
CheckId eviction_check_id(const ServiceId& service);
CheckId stop_check_id(const ServiceId& service);
CheckId stand_in_check_id(const ServiceId& service, const CheckId& replaced);

bool is_hashed(const ServiceId& id);
bool is_hashed(const CheckId& id);

// IDs that the agent chooses.
ServiceId sidecar_id(const ServiceId& parent);
std::optional<ServiceId> parent_of_sidecar(const ServiceId& id);
CheckId maintenance_check_id(const ServiceId& service);
inline CheckId node_maintenance_check_id() { return "_node_maintenance"; }
/// `service:ID` for a service's only check; otherwise `service:ID:1` for the one at index 0, and so on.
CheckId default_check_id(const ServiceId& service, std::size_t index, std::size_t count);
bool is_default_check_id(const CheckId& id, const ServiceId& service);

/// False for an ID that the agent's router redirects or refuses, however it is escaped.
bool is_addressable(std::string_view id);
/// Whether some agent may refuse to deregister the ID. An old one also rejects a character that is newer than
/// its Unicode tables.
bool may_need_eviction(const ServiceId& id);

}  // namespace consul_sync
