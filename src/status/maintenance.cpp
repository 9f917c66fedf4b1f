#include "status/maintenance.h"

#include <fmt/format.h>

#include "base/polling.h"
#include "model/describe.h"
#include "model/ids.h"

namespace consul_sync::status {
namespace {

Result<> check_catalog(Target& target, std::span<const Service> services, bool enabled) {
  const auto held = observe(target);
  const auto catalog = held.and_then([&](const Observed& listed) { return target.published(listed); });
  if (!catalog) return fail(catalog.error().kind, "it cannot be read: " + catalog.error().message);
  for (const auto& service : services) {
    // The end of the mode removes a service that has stopped.
    if (catalog->find(service.id) == nullptr && (enabled || held->find(service.id) != nullptr))
      return fail(Error::Kind::timed_out, "it lacks " + describe(service));
    if ((catalog->find_check(maintenance_check_id(service.id)) != nullptr) != enabled) {
      return fail(Error::Kind::timed_out, fmt::format("it still has {} {} maintenance mode",
                                                      describe(service), enabled ? "out of" : "in"));
    }
  }
  return {};
}

}  // namespace

Result<> wait_for_maintenance(Target& target, std::span<const Service> services, bool enabled,
                              Duration limit) {
  for (Polling polling{limit};; polling.pause()) {
    const auto shown = check_catalog(target, services, enabled);
    if (shown) return {};
    if (polling.is_over()) {
      return fail(Error::Kind::timed_out, fmt::format("the catalog does not show the change after {}: {}",
                                                      format_duration(limit), shown.error().message));
    }
  }
}

}  // namespace consul_sync::status
