#include "sim/command_run.h"

#include <algorithm>
#include <set>

#include "sim/convergence.h"
#include "target/agent/agent_target.h"

namespace consul_sync::mocks {
namespace {

void ignore_progress(const Turn& /*turn*/, const Result<Outcome>& /*result*/) {}

bool same_action(const Action& a, const Action& b) {
  return a.index() == b.index() && service_of(a).id == service_of(b).id;
}

}  // namespace

CommandRun::CommandRun(Environment& environment, const Declarations& declarations, Command command,
                       Secret token)
    : environment_(environment),
      command_(std::move(command)),
      declarations_(command_.kind == Command::Kind::purge ? Declarations{declarations.owner()}
                                                          : declarations),
      checker_(environment, declarations_, command_.adoption, std::move(token)),
      request_([this](Agent& agent) { return run(agent); }, RequestRecord::Learns::after_each_call,
               environment, checker_, pacing_),
      started_at_(environment.now()),
      others_writes_at_start_(checker_.others_writes()),
      ttl_updates_at_start_(environment.ttl_updates) {
  for (const auto& [workload, services] : declarations_.workloads()) {
    workloads_.push_back(to_workload(declarations_.owner(), workload, services));
    checker_.told_of(workload);
  }
  auto desired = resolve_all(workloads_, declarations_.owner());
  if (!desired) throw Violation{"a command refused good workloads: " + desired.error().message};
  desired_ = std::move(*desired);
  if (command_.kind == Command::Kind::purge) checker_.told_to_purge();
  if (command_.kind != Command::Kind::apply) return;
  if (auto planned = run_plan(*environment.agent.backdoor())) predicted_ = std::move(planned->plan);
}

bool CommandRun::move_on(int calls) {
  if (request_.due() > environment_.now()) return false;
  environment_.disturbances.add(environment_.now());
  request_.perform(calls);
  if (command_.kind == Command::Kind::plan && checker_.own_writes() > 0)
    throw Violation{"plan wrote to the agent"};
  finished_ = request_.is_performed();
  if (finished_) request_.complete();
  return true;
}

Request::Completion CommandRun::run(Agent& agent) {
  if (command_.kind == Command::Kind::plan) {
    (void)run_plan(agent);
    return [](TimePoint) {};
  }
  return [this,
          applied = command_.kind == Command::Kind::apply ? run_apply(agent) : run_purge(agent)](TimePoint) {
    if (applied) judge(*applied);
  };
}

PassOptions CommandRun::pass_options() const {
  PassOptions options{.ownership = {.owner = declarations_.owner(),
                                    .adopt = command_.adoption.unowned,
                                    .adopt_matching = command_.adoption.matching}};
  if (!command_.adoption.from.empty()) options.ownership.adopt_from = {command_.adoption.from};
  return options;
}

Result<Planned> CommandRun::run_plan(Agent& agent) const {
  AgentTarget target{agent};
  auto desired = desired_;
  return plan_once(target, {workloads_, desired, pass_options()});
}

Result<Applied> CommandRun::run_apply(Agent& agent) const {
  AgentTarget target{agent};
  auto desired = desired_;
  return apply_once(target, {workloads_, desired, pass_options()}, ignore_progress);
}

Result<Applied> CommandRun::run_purge(Agent& agent) const {
  AgentTarget target{agent};
  return observe(target).map([&](Observed&& observed) {
    std::set<ServiceId> ids;
    for (const auto& [id, service] : observed.services()) {
      if (checker_.scope().owns(service) && (command_.purged_id.empty() || command_.purged_id == id.str()))
        ids.insert(id);
    }
    return purge(target, std::move(observed), std::move(ids), ignore_progress);
  });
}

void CommandRun::judge(const Applied& applied) const {
  // Whatever else has happened meanwhile can have undone the command's work.
  if (checker_.others_writes() != others_writes_at_start_ || environment_.now() != started_at_) return;
  // An agent with no servers cannot look a new token up, and answers it with empty lists.
  if (environment_.node().acl.is_on() && environment_.node().servers == FakeAgent::Servers::absent) return;
  // A renewed lease shows that a daemon is alive, and the command then keeps what the daemon added.
  if (environment_.ttl_updates == ttl_updates_at_start_) judge_prediction(applied);
  const bool succeeded =
      std::ranges::all_of(applied.outcomes, [](const auto& outcome) { return outcome.has_value(); });
  if (!succeeded || !applied.read_back) return;
  if (command_.purged_id.empty()) expect_converged({declarations_, checker_}, environment_);
  expect_removals_in_catalog(checker_, environment_);
  for (const auto& [id, displaced_at] : checker_.displaced_twins()) {
    if (is_displaced_twin(id, checker_, environment_)) {
      throw Violation{fmt::format("a command left out of the catalog the case twin {}", in_quotes(id.str()))};
    }
  }
}

void CommandRun::judge_prediction(const Applied& applied) const {
  const bool met_no_fault = std::ranges::all_of(applied.outcomes, [](const Result<Outcome>& outcome) {
    return outcome || outcome.error().kind == Error::Kind::conflict;
  });
  if (predicted_ && met_no_fault &&
      !std::ranges::equal(predicted_->actions, applied.plan.actions, same_action)) {
    throw Violation{"apply did not do what plan predicted"};
  }
}

}  // namespace consul_sync::mocks
