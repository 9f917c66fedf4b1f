#include "cli/action_printer.h"

#include <fmt/format.h>

#include "cli/advice.h"
#include "cli/json_output.h"
#include "cli/plan_text.h"

namespace consul_sync::cli {

void ActionPrinter::operator()(const Turn& turn, const Result<Outcome>& result) {
  if (!result) {
    ++failed_;
    console_.error(with_advice(result.error()));
  } else if (*result == Outcome::evicting) {
    ++tally_.evicting;
  } else {
    tally_.count(turn.action);
  }
  if (result && !json_) console_.print(outcome_text(turn.action, *result, console_.style()));
  if (turn.position < turn.total)
    console_.progress(fmt::format("Applying {} of {}...", turn.position + 1, turn.total));
}

void ActionPrinter::finish(const Applied& applied) {
  const auto& plan = applied.plan;
  if (json_) return console_.print(plan_json(plan, applied.outcomes));
  if (plan.actions.empty()) return console_.print(plan_text(plan, console_.style()));
  const bool complete = failed_ == 0 && applied.read_back;
  console_.print(fmt::format("{} {} added, {} changed, {} removed{}{}{}.\n",
                             console_.style().paint(Colour::bold, complete ? "Done:" : "Incomplete:"),
                             tally_.added, tally_.changed, tally_.removed,
                             and_also(tally_.evicting, "being evicted"), and_also(failed_, "failed"),
                             and_also(plan.unchanged, "unchanged")));
}

}  // namespace consul_sync::cli
