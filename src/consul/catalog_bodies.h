#pragma once

#include <string>

#include "consul/catalog_entries.h"

// The JSON that is sent to the catalog.

namespace consul_sync::consul {

/// Returns the catalog's entry for a declared check of an external service. It has no status yet.
/// Anyone who may read the service can read the entry. So its headers, its body and the credentials in its
/// URL are left out, unless consul-esm must have them.
CheckEntry entry_of(const Check& check, const Service& service, bool for_esm);

std::string operation_json(const Operation& operation);
std::string fence_json(const Fence& fence);

/// Returns an external service as a body for `/v1/catalog/register`, for people to read.
std::string catalog_register_body(const Service& service);

}  // namespace consul_sync::consul
