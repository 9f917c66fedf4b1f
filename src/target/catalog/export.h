#pragma once

#include <string>
#include <vector>

#include "consul/catalog_api.h"

namespace consul_sync::catalog {

struct Export {
  std::vector<Service> services;  ///< They have their nodes, their checks and their plain IDs, and no marks.
  std::vector<std::string> warnings;  ///< Each says what is left out, and why.
};

/// Returns declarations of what the catalog holds. A service is left out if adopting it would change more
/// than its marks.
Export export_of(const consul::CatalogListing& listing);

}  // namespace consul_sync::catalog
