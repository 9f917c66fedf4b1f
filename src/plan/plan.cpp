#include "plan/plan.h"

#include <utility>

#include "plan/check_edits.h"
#include "plan/next_step.h"
#include "plan/target_cache.h"

namespace consul_sync {
namespace {

class Pass {
 public:
  Pass(const Desired& desired, Observed observed, const PassOptions& options, const CarryOut& carry_out,
       std::size_t batch_size)
      : cache_(std::move(observed)),
        context_{desired, by_endpoint_, cache_.observed(), cache_.lost(), options.ownership},
        options_(options),
        carry_out_(carry_out),
        batch_size_(batch_size) {}

  Plan run() && {
    const auto leftovers = options_.prune ? find_leftovers(context_) : std::vector<ServiceId>{};
    total_ = context_.desired.size() + leftovers.size();
    for (const auto& [id, registration] : context_.desired) {
      ++position_;
      if (!take_step(id, {.force = options_.force})) ++plan_.unchanged;
      // Only removals use the index.
      if (!leftovers.empty()) by_endpoint_.add(registration.service);
    }
    // A removal must see which of its successors have been registered.
    finish_batch();
    for (const auto& id : leftovers) {
      ++position_;
      take_step(id, {});
    }
    while (!batch_.empty()) finish_batch();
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
    batch_.push_back({plan_.actions.size(), std::move(obstacle), position_});
    plan_.actions.push_back(std::move(due));
    if (batch_.size() >= batch_size_) finish_batch();
  }

  void finish_batch() {
    if (batch_.empty()) return;
    std::vector<Turn> turns;
    for (auto& [index, obstacle, position] : std::exchange(batch_, {}))
      turns.push_back({plan_.actions[index], std::move(obstacle), position, total_});
    const auto outcomes = carry_out_(turns);

    std::vector<ServiceId> removed;
    for (std::size_t i = 0; i < turns.size(); ++i) {
      const auto& action = turns[i].action;
      // Even a removal that failed may have taken effect.
      const bool may_be_removed = !turns[i].obstacle && std::holds_alternative<Remove>(action);
      if (outcomes[i] || may_be_removed) cache_.record(action, outcomes[i].value_or(Outcome::done));
      if (may_be_removed) removed.push_back(service_of(action).id);
      // A write that failed may have taken a check, which its former holder must then not remove.
      for (const auto& reset : resets_of(action)) {
        if (!outcomes[i] && reset.placeholder) cache_.record_reset(reset);
      }
    }
    for (const auto& id : removed) {
      for (const auto& affected : affected_by_removal(id, context_)) {
        if (context_.find_ours(affected) != nullptr) take_step(affected, {.force = true});
      }
    }
  }

  struct Waiting {
    std::size_t index{};  // Into the plan's actions.
    std::optional<Error> obstacle;
    std::size_t position{};
  };

  TargetCache cache_;
  EndpointIndex by_endpoint_;
  PlanContext context_;
  const PassOptions& options_;
  const CarryOut& carry_out_;
  std::size_t batch_size_;
  std::vector<Waiting> batch_;
  Plan plan_;
  std::size_t position_{};
  std::size_t total_{};
};

}  // namespace

Plan run_pass(const Desired& desired, Observed observed, const PassOptions& options,
              const CarryOut& carry_out, std::size_t batch_size) {
  return Pass{desired, std::move(observed), options, carry_out, batch_size}.run();
}

Plan plan(const Desired& desired, Observed observed, const PassOptions& options, std::size_t batch_size) {
  const auto succeed = [](std::span<const Turn> turns) {
    std::vector<std::optional<Outcome>> outcomes;
    for (const auto& turn : turns) {
      const auto outcome = std::holds_alternative<Evict>(turn.action) ? Outcome::evicting : Outcome::done;
      outcomes.push_back(turn.obstacle ? std::nullopt : std::optional{outcome});
    }
    return outcomes;
  };
  return run_pass(desired, std::move(observed), options, succeed, batch_size);
}

}  // namespace consul_sync
