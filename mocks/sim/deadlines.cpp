#include "sim/deadlines.h"

#include <algorithm>
#include <chrono>

#include "model/ids.h"
#include "sim/convergence.h"

namespace consul_sync::mocks {
namespace {

constexpr Duration time_for_a_write = std::chrono::seconds{3};

class DeadlineCheck {
 public:
  DeadlineCheck(const Process& process, const Declarations& declarations, const Environment& environment)
      : process_(process),
        declarations_(declarations),
        checker_(process.checker()),
        environment_(environment),
        local_(environment.node().local) {}

  void check_lease(const ServiceId& id, TimePoint told_at) const {
    const auto since = environment_.now() - process_.settings().lease;
    if (process_.settings().lease == Duration::zero() || since < told_at) return;
    if (local_.health_of(id) != Health::critical || !environment_.disturbances.none_since(since, id)) return;
    // The lease may have kept a shorter TTL, and only the process that has ended knew to write it again.
    const auto half_written = environment_.half_written.find(id);
    if (half_written != environment_.half_written.end() && half_written->second.at < checker_.started_at())
      return;
    const auto* lease = local_.find_check(lease_check_id(id));
    const auto* held = local_.find_service(id);
    if (lease != nullptr && lease->state.health == Health::critical && held != nullptr &&
        checker_.scope().owns(*held)) {
      late("let a lease lapse on", id);
    }
  }

  void check_edit(const ServiceId& id, const ServiceSpec& spec, TimePoint told_at) const {
    if (!is_overdue(id, told_at)) return;
    // Two services between which a check ID moves cannot be written at the same time.
    const auto has_chosen_id = [](const CheckSpec& check) { return !check.id.empty(); };
    if ((std::ranges::any_of(spec.checks, has_chosen_id) || gives_up_a_check(id)) &&
        environment_.disturbances.any_slow_write_since(told_at))
      return;
    const auto* held = local_.find_service(id);
    // Another owner may have taken the ID at the same moment, which the next list shows.
    if (held != nullptr && !checker_.scope().owns(*held)) return;
    // Drift since the last list is found by the next one.
    if (const auto* seen = checker_.last_seen(id); seen != nullptr && matches(*seen, spec)) return;
    // Consul may have reaped a service that was written in time.
    const bool is_written = held != nullptr ? matches(*held, spec) : checker_.has_written_or_seen(id);
    if (!is_written) late("held up the write of", id);
  }

  void check_twin(const ServiceId& id, TimePoint displaced_at) const {
    if (is_overdue(id, displaced_at) && is_displaced_twin(id, checker_, environment_)) {
      late("left out of the catalog the case twin", id);
    }
  }

 private:
  /// Whether the service, or its case twin, holds a check whose ID is declared for another service.
  [[nodiscard]] bool gives_up_a_check(const ServiceId& id) const {
    return std::ranges::any_of(declarations_.services(), [&](const auto& entry) {
      return std::ranges::any_of(entry.second.spec.checks, [&](const CheckSpec& check) {
        const auto* held = local_.find_check(check.id);
        return held != nullptr && held->state.service != entry.first &&
               (held->state.service == id || are_case_twins(held->state.service, id));
      });
    });
  }

  [[nodiscard]] bool is_overdue(const ServiceId& id, TimePoint since) const {
    return since + time_for_a_write < environment_.now() && environment_.disturbances.none_since(since, id);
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

void expect_on_time(const Process& process, const Declarations& declarations,
                    const Environment& environment) {
  if (!environment.disturbances.none_since(environment.now())) return;
  const DeadlineCheck check{process, declarations, environment};
  for (const auto& [id, declared] : declarations.services()) {
    if (!declared.wanted || declared.is_sidecar) continue;
    const auto told_at = process.checker().last_told_at(declared.workload);
    if (!told_at) continue;
    // Nothing can be sent for a service whose own token has been deleted.
    if (environment.is_deleted(service_token(declarations.owner(), declared.spec.token))) continue;
    check.check_lease(id, *told_at);
    if (process.checker().was_news(declared)) check.check_edit(id, declared.spec, *told_at);
  }
  for (const auto& [id, displaced_at] : process.checker().displaced_twins())
    check.check_twin(id, displaced_at);
}

}  // namespace consul_sync::mocks
