#include "plan/plan.h"

#include <utility>

#include "plan/check_edits.h"
#include "plan/next_step.h"
#include "plan/target_cache.h"

namespace consul_sync {
namespace {

class Pass {
 public:
  using CarryOut = std::function<std::optional<Outcome>(const Turn&)>;

  Pass(const Desired& desired, Observed observed, const PassOptions& options, const CarryOut& carry_out)
      : cache_(std::move(observed)),
        context_{desired, by_endpoint_, cache_.observed(), cache_.lost(), options.ownership},
        options_(options),
        carry_out_(carry_out) {}

  Plan run() && {
    const auto leftovers = options_.prune ? find_leftovers(context_) : std::vector<ServiceId>{};
    total_ = context_.desired.size() + leftovers.size();
    for (const auto& [id, registration] : context_.desired) {
      ++position_;
      if (!take_step(id, {.force = options_.force})) ++plan_.unchanged;
      // Only removals use the index.
      if (!leftovers.empty()) by_endpoint_.add(registration.service);
    }
    for (const auto& id : leftovers) {
      ++position_;
      take_step(id, {});
    }
    return std::move(plan_);
  }

 private:
  /// Returns whether the service needed an action.
  bool take_step(const ServiceId& id, const ServiceHistory& history) {
    auto step = next_step(id, context_, history);
    if (auto* wait = std::get_if<AwaitSuccessor>(&step)) {
      auto reason = explain(*wait);
      take_turn(std::move(wait->removal), std::move(reason));
    } else if (auto* action = std::get_if<Action>(&step)) {
      if (auto* update = std::get_if<Update>(action); update != nullptr && update->declaration_changed) {
        update->check_edits =
            check_edits(context_.desired.at(id).service, *context_.observed.find(id), context_.observed);
      }
      const auto* conflict = std::get_if<Conflict>(action);
      auto obstacle = conflict != nullptr ? std::optional{explain(*conflict)} : std::nullopt;
      take_turn(std::move(*action), std::move(obstacle));
    }
    return !std::holds_alternative<Nothing>(step);
  }

  void take_turn(Action&& due, std::optional<Error> obstacle) {
    const auto& action = plan_.actions.emplace_back(std::move(due));
    const bool removes = !obstacle && std::holds_alternative<Remove>(action);
    if (const auto outcome = carry_out_({action, std::move(obstacle), position_, total_}))
      cache_.record(action, *outcome);
    if (!removes) return;
    // Even a removal that failed may have taken effect.
    for (const auto& affected : affected_by_removal(service_of(action).id, context_)) {
      if (context_.find_ours(affected) != nullptr) take_step(affected, {.force = true});
    }
  }

  TargetCache cache_;
  EndpointIndex by_endpoint_;
  PlanContext context_;
  const PassOptions& options_;
  const CarryOut& carry_out_;
  Plan plan_;
  std::size_t position_{};
  std::size_t total_{};
};

}  // namespace

Plan run_pass(const Desired& desired, Observed observed, const PassOptions& options,
              const std::function<std::optional<Outcome>(const Turn&)>& carry_out) {
  return Pass{desired, std::move(observed), options, carry_out}.run();
}

Plan plan(const Desired& desired, Observed observed, const PassOptions& options) {
  return run_pass(desired, std::move(observed), options, [](const Turn& turn) -> std::optional<Outcome> {
    if (turn.obstacle) return {};
    return std::holds_alternative<Evict>(turn.action) ? Outcome::evicting : Outcome::done;
  });
}

}  // namespace consul_sync
