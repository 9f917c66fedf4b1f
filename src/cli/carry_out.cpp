#include "cli/carry_out.h"

#include <algorithm>
#include <cstddef>

#include <fmt/format.h>

#include "cli/plan_text.h"
#include "cli/wording.h"

namespace consul_sync::cli {

Outcomes carry_out(Agent& agent, const Plan& plan, const NodeName& node, Console& console, bool quiet) {
  Outcomes outcomes;
  Tally tally;
  std::size_t failed = 0;
  const auto show_progress = [&] {
    if (outcomes.size() < plan.actions.size())
      console.progress(fmt::format("Applying {} of {}...", outcomes.size() + 1, plan.actions.size()));
  };

  show_progress();
  apply(agent, plan, node, [&](const Action& action, const Result<Outcome>& result) {
    outcomes.push_back(result);
    if (!result) {
      ++failed;
      console.error(result.error().message);
    } else if (*result == Outcome::evicting) {
      ++tally.evicting;
    } else {
      tally.count(action);
    }
    if (result && !quiet) console.print(outcome_text(action, *result, console.style()));
    show_progress();
  });

  if (quiet) return outcomes;
  console.print(plan.actions.empty()
                    ? plan_text(plan, console.style())
                    : fmt::format("{} {} added, {} changed, {} removed{}{}{}.\n",
                                  console.style().paint(Colour::bold, failed == 0 ? "Done:" : "Incomplete:"),
                                  tally.added, tally.changed, tally.removed,
                                  and_also(tally.evicting, "being evicted"), and_also(failed, "failed"),
                                  and_also(plan.unchanged, "unchanged")));
  return outcomes;
}

bool all_succeeded(const Outcomes& outcomes) {
  return std::ranges::all_of(outcomes, [](const Result<Outcome>& result) { return result.has_value(); });
}

}  // namespace consul_sync::cli
