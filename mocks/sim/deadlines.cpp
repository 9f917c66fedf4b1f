#include "sim/deadlines.h"

#include <algorithm>
#include <chrono>

#include "model/ids.h"
#include "sim/convergence.h"

namespace consul_sync::mocks {
namespace {

constexpr Duration time_for_a_write = std::chrono::seconds{3};
// A role that flaps is granted up to 30 seconds late, at the next result.
constexpr Duration longest_grant_delay = std::chrono::seconds{30} + role_interval;

class DeadlineCheck {
 public:
  DeadlineCheck(const Process& process, const Environment& environment)
      : process_(process),
        declarations_(process.checker().declarations()),
        checker_(process.checker()),
        environment_(environment),
        local_(environment.node().local) {}

  void check_lease(const ServiceId& id, const ServiceSpec& spec, TimePoint told_at) const {
    const auto length = lease_for(spec, process_.settings().lease);
    const auto since = environment_.now() - length;
    if (length == Duration::zero() || since < told_at) return;
    if (local_.health_of(id) != Health::critical || !environment_.disturbances.none_since(since, id)) return;
    const auto* lease = local_.find_check(lease_check_id(id));
    const auto* held = local_.find_service(id);
    if (lease != nullptr && lease->state.health == Health::critical && held != nullptr &&
        checker_.scope().owns(*held)) {
      late("let a lease lapse on", id);
    }
  }

  void check_edit(const ServiceId& id, const ServiceSpec& spec, TimePoint told_at) const {
    // The process may have had the service as declared when it was told, and learnt of its loss only later.
    if (!is_overdue(id, told_at) || !is_overdue(id, std::max(told_at, checker_.drift_shown_at(id)))) return;
    const auto* held = local_.find_service(id);
    // Another owner may have taken the ID at the same moment, which the next list shows.
    if (held != nullptr && !checker_.scope().owns(*held)) return;
    // Drift since the last list is found by the next one.
    if (const auto* seen = checker_.last_seen(id); seen != nullptr && matches(*seen, spec)) return;
    // Consul may have reaped a service that was written in time.
    const bool is_written = held != nullptr ? matches(*held, spec) : checker_.has_written_or_seen(id);
    if (!is_written) late("held up the write of", id);
  }

  void check_role(const ServiceId& id, const RoleSpec& role, TimePoint told_at) const {
    const auto tag = tag_of_role(role.name);
    const auto* results = checker_.results_of({id, tag});
    if (results == nullptr) return;
    const bool is_due = results->last_succeeded();
    const auto since = std::max(results->unchanged_since(), told_at);
    if (!is_overdue(id, since, is_due ? role.successes * role_interval + longest_grant_delay : Duration{}))
      return;
    const auto* held = seen_and_ours(id);
    if (held != nullptr && (std::ranges::count(held->tags, tag) > 0) != is_due)
      late(is_due ? "held up the grant of a role to" : "held up the withdrawal of a role from", id);
  }

  void check_removal(const ServiceId& id) const {
    const auto* held = seen_and_ours(id);
    const auto due_at = held != nullptr ? checker_.removal_due_at(id) : std::nullopt;
    if (!due_at || !is_overdue(id, *due_at) || local_.find_check(eviction_check_id(id)) != nullptr) return;
    const auto is_successor = [&](const auto& entry) {
      const auto& [other, declared] = entry;
      return declared.wanted && same_instance(declared.spec, *held) &&
             (seen_and_ours(other) == nullptr || !is_overdue(other, *due_at));
    };
    if (std::ranges::any_of(declarations_.services(), is_successor)) return;
    if (!has_stopped_in_maintenance(local_, id) && !may_be_served_by_another(*held))
      late("held up the removal of", id);
  }

  void check_twin(const ServiceId& id, TimePoint displaced_at) const {
    if (is_overdue(id, displaced_at) && is_displaced_twin(id, checker_, environment_)) {
      late("left out of the catalog the case twin", id);
    }
  }

 private:
  /// Such a service stays while its lease passes. It is then a leftover, which the next list finds.
  [[nodiscard]] bool may_be_served_by_another(const Service& held) const {
    return !process_.settings().instance && !marks::value_of(held, marks::instance_key).empty() &&
           local_.find_check(lease_check_id(held.id)) != nullptr;
  }

  /// Returns the service if it is the process's to write, and is as the process last saw it. The next list
  /// finds any other.
  [[nodiscard]] const Service* seen_and_ours(const ServiceId& id) const {
    const auto* held = local_.find_service(id);
    const bool is_ours =
        held != nullptr && checker_.scope().owns(*held) && !checker_.is_of_later_process(*held);
    return is_ours && checker_.last_seen(id) == held ? held : nullptr;
  }

  [[nodiscard]] bool is_overdue(const ServiceId& id, TimePoint since, Duration wait = {}) const {
    // Two writes of one check's ID could arrive in either order, so the second waits for the first.
    const auto& disturbances = environment_.disturbances;
    return since + wait + time_for_a_write < environment_.now() && disturbances.none_since(since, id) &&
           !disturbances.shared_check_was_busy_since(since, id);
  }

  /// A service that is reported as failing, for a conflict or a refused token, is not late.
  void late(const char* what, const ServiceId& id) const {
    const auto statuses = process_.registrar().status();
    const auto status = std::ranges::find(statuses, id, &ServiceStatus::id);
    if (status != statuses.end() && status->error &&
        (status->error->kind == Error::Kind::conflict || status->error->kind == Error::Kind::denied ||
         !environment_.disturbances.none_since(environment_.now() - longest_retry_wait, id))) {
      return;
    }
    throw Violation{
        fmt::format("owner {} {} {}", printable(checker_.scope().owner), what, in_quotes(id.str()))};
  }

  const Process& process_;
  const Declarations& declarations_;
  const InvariantChecker& checker_;
  const Environment& environment_;
  const LocalState& local_;
};

}  // namespace

void expect_deadlines_met(const Process& process, const Environment& environment) {
  if (!environment.disturbances.none_since(environment.now())) return;
  const auto& declarations = process.checker().declarations();
  const DeadlineCheck check{process, environment};
  for (const auto& [id, declared] : declarations.services()) {
    if (declared.is_sidecar) continue;
    const auto told_at = process.checker().last_told_at(declared.workload);
    if (!told_at) continue;
    // Nothing can be sent for a service whose own token has been deleted.
    if (environment.is_deleted(service_token(declarations.owner(), declared.spec.token))) continue;
    if (!declared.wanted) {
      check.check_removal(id);
      continue;
    }
    check.check_lease(id, declared.spec, *told_at);
    for (const auto& role : declared.spec.roles) check.check_role(id, role, *told_at);
    if (process.checker().was_news(declared)) check.check_edit(id, declared.spec, *told_at);
  }
  for (const auto& [id, displaced_at] : process.checker().displaced_twins())
    check.check_twin(id, displaced_at);
}

}  // namespace consul_sync::mocks
