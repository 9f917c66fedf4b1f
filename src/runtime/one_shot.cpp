#include "runtime/one_shot.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "model/describe.h"
#include "model/list_size.h"
#include "plan/daemon_additions.h"
#include "target/blame.h"
#include "target/errors.h"

namespace consul_sync {
namespace {

/// Leftovers count too, because they are removed only after the writes.
Result<> check_list_size(const Desired& desired, const Observed& observed) {
  ListSize after;
  for (const auto& [id, registered] : observed.services()) {
    if (find_holder(desired, id) == nullptr) after.add(registered, observed.checks_of(id));
  }
  for (const auto& [id, registration] : desired) after.add(registration.service);
  // Nearly every list is so short that its size before does not matter.
  if (check_list_growth({}, after)) return {};
  ListSize before;
  for (const auto& [id, registered] : observed.services()) before.add(registered, observed.checks_of(id));
  return check_list_growth(before, after);
}

Result<Observed> observe_for(Target& target, const Goal& goal, Planned& planned) {
  const auto tokens = tokens_of(goal.desired);
  auto observed = goal.early_list != nullptr ? goal.early_list->finish(tokens) : observe(target, tokens);
  if (!observed) return observed;
  planned.esm_is_alive = observed->esm_is_alive() == true;
  planned.held_by_daemon =
      keep_daemon_additions(goal.desired, goal.workloads, *observed, goal.options.ownership);
  if (auto fits = check_list_size(goal.desired, *observed); !fits) return fail(fits.error());
  return observed;
}

void carry_out(Target& target, const Desired& desired, Observed observed, const PassOptions& options,
               const ActionReport& report, Applied& applied) {
  Blame blame;
  bool target_at_fault = false;
  const auto send = [&](std::span<const Turn> turns) {
    std::vector<const Action*> actions;
    for (const auto& turn : turns) {
      if (!turn.obstacle) actions.push_back(&turn.action);
    }
    if (!target_at_fault) return target.write(actions);
    Outcomes untried;
    for (const auto* action : actions) {
      untried.emplace_back(
          fail(failure_to("sync", service_of(*action),
                          {Error::Kind::unreachable, "not tried, since the agent has stopped answering"})));
    }
    return untried;
  };

  const auto carry_out_batch = [&](std::span<const Turn> turns) {
    const auto sent = send(turns);
    auto next_sent = sent.begin();
    std::vector<std::optional<Outcome>> outcomes;
    for (const auto& turn : turns) {
      const auto& result = applied.outcomes.emplace_back(turn.obstacle ? fail(*turn.obstacle) : *next_sent++);
      if (result) blame.write_succeeded();
      target_at_fault |= !result && blame.is_target_at_fault(service_of(turn.action).id, result.error());
      report(turn, result);
      outcomes.push_back(result ? std::optional{*result} : std::nullopt);
    }
    return outcomes;
  };
  applied.plan = run_pass(desired, std::move(observed), options, carry_out_batch, target.traits().batch_size);
}

/// Skips a service whose action has failed, because its check may be someone else's.
Result<> send_reports(Target& target, const Goal& goal, const Applied& applied) {
  std::set<ServiceId> failed;
  for (std::size_t i = 0; i < applied.outcomes.size(); ++i) {
    if (!applied.outcomes[i]) failed.insert(service_of(applied.plan.actions[i]).id);
  }
  for (const auto& report : goal.reports) {
    for (const auto& [id, registration] : goal.desired) {
      if (registration.workload != report.workload || failed.contains(id)) continue;
      const auto& service = registration.service;
      const auto check = std::ranges::find(service.checks, report.check, &Check::name);
      if (check == service.checks.end()) continue;
      const CheckResult result{check->id, report.health, report.output, service.token};
      if (const auto sent = target.report({&result, 1}).front(); !sent)
        return fail(explain_write("update a TTL check of", service, sent.error()));
    }
  }
  return {};
}

/// Whether the need for this action shows that another process has written since we did. A field that only
/// differs does not: the agent itself fills in and changes some.
bool shows_other_writer(const Action& still_needed) {
  if (const auto* update = std::get_if<Update>(&still_needed)) return update->declaration_changed;
  const auto* eviction = std::get_if<Evict>(&still_needed);
  return eviction == nullptr || !eviction->under_way;
}

/// An agent has no conditional write, so two commands of one owner that overlap can undo each other's work.
/// At least one of them sees that afterwards.
Result<> read_back(Target& target, const Goal& goal) {
  auto observed = observe(target, tokens_of(goal.desired));
  if (!observed) {
    return fail(observed.error().kind,
                "the changes were accepted, but could not be read back: " + observed.error().message);
  }
  // A daemon that follows the same files may have written the same edit meanwhile.
  keep_daemon_additions(goal.desired, goal.workloads, *observed, goal.options.ownership);
  const auto left = plan(goal.desired, std::move(*observed), {goal.options.ownership, goal.options.prune});
  const auto undone = std::ranges::find_if(left.actions, shows_other_writer);
  if (undone == left.actions.end()) return {};
  const auto& service = service_of(*undone);
  return fail(
      Error::Kind::conflict,
      fmt::format(
          "the agent does not hold what was just applied: {} is {}. Another process with the owner {} "
          "is probably writing at the same time; let it finish, and then apply again",
          describe(service),
          !goal.desired.contains(service.id)          ? "registered and not declared"
          : std::holds_alternative<Register>(*undone) ? "missing"
                                                      : "registered from another declaration",
          in_quotes(goal.options.ownership.owner.str())));
}

}  // namespace

bool all_succeeded(const Outcomes& outcomes) {
  return std::ranges::all_of(outcomes, [](const Result<Outcome>& result) { return result.has_value(); });
}

Result<Planned> plan_once(Target& target, const Goal& goal) {
  Planned planned;
  auto observed = observe_for(target, goal, planned);
  if (!observed) return fail(observed.error());
  planned.plan = plan(goal.desired, std::move(*observed), goal.options, target.traits().batch_size);
  return planned;
}

Result<Applied> apply_once(Target& target, const Goal& goal, const ActionReport& report) {
  Applied applied;
  auto observed = observe_for(target, goal, applied);
  if (!observed) return fail(observed.error());
  carry_out(target, goal.desired, std::move(*observed), goal.options, report, applied);
  applied.read_back = send_reports(target, goal, applied);
  // The read-back is skipped after a failed action, because the command fails anyway.
  if (applied.read_back && !target.traits().writes_conditionally && !applied.outcomes.empty() &&
      all_succeeded(applied.outcomes))
    applied.read_back = read_back(target, goal);
  return applied;
}

Plan plan_purge(Observed observed, std::set<ServiceId> ids) {
  return plan({}, std::move(observed), {.ownership = {.named = std::move(ids)}});
}

Applied purge(Target& target, Observed observed, std::set<ServiceId> ids, const ActionReport& report) {
  Applied applied;
  carry_out(target, {}, std::move(observed), {.ownership = {.named = std::move(ids)}}, report, applied);
  return applied;
}

}  // namespace consul_sync
