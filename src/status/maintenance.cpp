#include "status/maintenance.h"

#include <utility>

#include <fmt/format.h>

#include "base/polling.h"
#include "model/describe.h"
#include "model/ids.h"
#include "plan/observed.h"
#include "target/agent/node.h"

namespace consul_sync::status {
namespace {

Result<> check_catalog(Agent& agent, const NodeName& node, std::span<const Service> services, bool enabled) {
  auto listed = read_catalog(agent, node);
  if (!listed) return fail(listed.error().kind, "it cannot be read: " + listed.error().message);
  const Observed catalog{std::move(listed->services), std::move(listed->checks)};
  for (const auto& service : services) {
    if (catalog.find(service.id) == nullptr)
      return fail(Error::Kind::timed_out, "it lacks " + describe(service));
    if ((catalog.find_check(maintenance_check_id(service.id)) != nullptr) != enabled) {
      return fail(Error::Kind::timed_out, fmt::format("it still has {} {} maintenance mode",
                                                      describe(service), enabled ? "out of" : "in"));
    }
  }
  return {};
}

}  // namespace

Result<> wait_for_maintenance(Agent& agent, const NodeName& node, std::span<const Service> services,
                              bool enabled, Duration limit) {
  for (Polling polling{limit};; polling.pause()) {
    const auto shown = check_catalog(agent, node, services, enabled);
    if (shown) return {};
    if (polling.is_over()) {
      return fail(Error::Kind::timed_out, fmt::format("the catalog does not show the change after {}: {}",
                                                      format_duration(limit), shown.error().message));
    }
  }
}

}  // namespace consul_sync::status
