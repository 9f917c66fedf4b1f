#include <utility>

#include "base/collections.h"
#include "base/overloaded.h"
#include "consul_sync/plan.h"
#include "model/validate.h"
#include "plan/daemon_additions.h"
#include "plan/plan.h"

namespace consul_sync {
namespace {

Change public_change(const Action& action, const Desired& desired) {
  const auto& service = service_of(action);
  Change change{.kind = Change::Kind::remove, .id = service.id, .name = service.name};
  if (const auto declared = desired.find(service.id); declared != desired.end())
    change.workload = declared->second.workload;
  std::visit(Overloaded{[&](const Register&) { change.kind = Change::Kind::add; },
                        [&](const Update& update) {
                          change.kind = Change::Kind::update;
                          for (const auto& field : update.changes)
                            change.fields.push_back({field.field, field.before, field.after});
                        },
                        [&](const Conflict& conflict) {
                          change.kind = Change::Kind::conflict;
                          change.error = conflict.reason;
                        },
                        [](const Remove&) {}, [](const Evict&) {},
                        [&](const Stop&) { change.kind = Change::Kind::update; }},
             action);
  return change;
}

}  // namespace

Result<std::vector<Change>> plan_changes(const std::vector<Workload>& workloads,
                                         std::vector<Service> services, std::vector<CheckState> checks,
                                         const PlanOptions& options) {
  auto desired = validate(options.owner).and_then([&] { return resolve_all(workloads, options.owner); });
  if (!desired) return fail(desired.error());
  const PassOptions pass{{options.owner, options.adopt, options.adopt_from}, options.prune};
  Observed observed{std::move(services), std::move(checks)};
  keep_daemon_additions(*desired, workloads, observed, pass.ownership);
  const auto needed = plan(*desired, std::move(observed), pass);
  return transformed(needed.actions, [&](const Action& action) { return public_change(action, *desired); });
}

}  // namespace consul_sync
