#include "runtime/apply.h"

#include <algorithm>
#include <optional>
#include <set>

namespace consul_sync {
namespace {

/// What the actions so far say about those still to come.
class Progress {
 public:
  /// Why this action should not be tried, if it should not.
  [[nodiscard]] std::optional<Error> objection(const Action& action) const {
    if (silent_in_a_row_ >= most_silent_in_a_row && !std::holds_alternative<Conflict>(action)) {
      return explain_write("sync", service_of(action),
                           {Error::Kind::unreachable, "not tried, since the agent has stopped answering"});
    }
    const auto* removal = std::get_if<Remove>(&action);
    if (removal == nullptr || removal->successors.empty()) return {};
    if (!std::ranges::all_of(removal->successors, [&](const ServiceId& id) { return failed_.contains(id); }))
      return {};
    return awaiting_successor(removal->service, removal->successors.front());
  }

  void record(const Action& action, const Result<Outcome>& result) {
    const bool silent = !result && (result.error().kind == Error::Kind::unreachable ||
                                    result.error().kind == Error::Kind::no_answer);
    if (!std::holds_alternative<Conflict>(action)) silent_in_a_row_ = silent ? silent_in_a_row_ + 1 : 0;
    if (!result) failed_.insert(service_of(action).id);
  }

  [[nodiscard]] bool all_succeeded() const { return failed_.empty(); }

 private:
  // One lost reply may be that service's doing; three in a row are the agent's, and each costs a timeout.
  static constexpr int most_silent_in_a_row = 3;

  std::set<ServiceId> failed_;
  int silent_in_a_row_{};
};

}  // namespace

bool apply(Agent& agent, const Plan& plan, const NodeName& node, const ActionReport& report) {
  Progress progress;
  for (const auto& action : plan.actions) {
    const auto objection = progress.objection(action);
    const auto result = objection ? fail(*objection) : execute(agent, action, node);
    progress.record(action, result);
    report(action, result);
  }
  return progress.all_succeeded();
}

}  // namespace consul_sync
