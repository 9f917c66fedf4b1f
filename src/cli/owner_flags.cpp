#include "cli/owner_flags.h"

#include <cstdlib>
#include <utility>

namespace consul_sync::cli {

void OwnerFlags::declare(Flags& flags) {
  flags.heading("Ownership");
  flags.option("owner", "OWNER", into(owner_),
               "The name that marks the services as yours (CONSUL_SYNC_OWNER). A single job or definition "
               "file has a default owner.");
}

void OwnerFlags::declare_with_adoption(Flags& flags) {
  declare(flags);
  flags.toggle("adopt", adopt_, "Take over a service that has no owner and holds a declared ID.");
  flags.repeated(
      "adopt-from", "OWNER", into(adopt_from_),
      "Take over a former owner's services: replace those that are declared, and remove the rest.");
}

std::optional<Owner> OwnerFlags::given() const {
  if (owner_) return *owner_;
  const char* variable = std::getenv("CONSUL_SYNC_OWNER");
  if (variable == nullptr || *variable == '\0') return {};
  return variable;
}

Ownership OwnerFlags::ownership(Owner owner) const {
  return {.owner = std::move(owner), .adopt = adopt_, .adopt_from = {adopt_from_.begin(), adopt_from_.end()}};
}

}  // namespace consul_sync::cli
