#include "cli/owner_flags.h"

#include <utility>

#include <fmt/format.h>

#include "base/environment.h"
#include "base/text.h"
#include "cli/command.h"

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
  const auto variable = environment_variable("CONSUL_SYNC_OWNER");
  return variable.empty() ? std::nullopt : std::optional<Owner>{variable};
}

Result<> OwnerFlags::check_fit_for_catalog() const {
  const auto owner = given();
  if (!owner_ && owner && owner->str().ends_with(".service")) return catalog_needs_owner(*owner);
  return {};
}

void OwnerFlags::adopt_from(const std::vector<Owner>& former) {
  for (const auto& owner : former) adopt_from_.push_back(owner.str());
}

Ownership OwnerFlags::ownership(Owner owner) const {
  return {.owner = std::move(owner), .adopt = adopt_, .adopt_from = {adopt_from_.begin(), adopt_from_.end()}};
}

tl::unexpected<Error> catalog_needs_owner(const Owner& default_owner) {
  return bad_usage(fmt::format(
      "--catalog needs --owner NAME, with a name that nothing else in the datacenter uses: hosts that share "
      "an "
      "owner remove each other's external services. To keep services that were registered with the default "
      "owner, give --owner {}",
      in_quotes(default_owner.str())));
}

}  // namespace consul_sync::cli
