#include "status/writers.h"

#include "target/catalog/catalog_target.h"
#include "target/catalog/writer_lock.h"

namespace consul_sync::status {

std::vector<Writer> writers_of(Target& target, const std::set<Owner>& owners) {
  std::vector<Writer> writers;
  if (auto* found = dynamic_cast<catalog::CatalogTarget*>(&target)) {
    for (const auto& owner : owners) writers.push_back({owner, catalog::find_writer(found->api(), owner)});
  }
  return writers;
}

}  // namespace consul_sync::status
