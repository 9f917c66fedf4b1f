#include "status/writers.h"

#include "target/catalog/catalog_target.h"
#include "target/catalog/note_exchange.h"
#include "target/catalog/writer_lock.h"

namespace consul_sync::status {

std::vector<Writer> writers_of(Target& target, const std::set<Owner>& owners) {
  std::vector<Writer> writers;
  auto* found = dynamic_cast<catalog::CatalogTarget*>(&target);
  if (found == nullptr) return writers;
  for (const auto& owner : owners) {
    auto& writer = writers.emplace_back(Writer{owner, catalog::find_writer(found->api(), owner)});
    if (!writer.description.value_or(std::nullopt)) continue;
    if (const auto consultation = catalog::find_consultation(found->api(), owner)) {
      writer.standby = consultation->standby;
      writer.note = consultation->writer;
    }
  }
  return writers;
}

}  // namespace consul_sync::status
