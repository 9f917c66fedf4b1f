#include "cli/json_output.h"
#include "cli/plan_text.h"
#include "cli/sync_command.h"
#include "cli/wording.h"

namespace consul_sync::cli {
namespace {

class PlanCommand final : public SyncCommand {
 public:
  [[nodiscard]] Help help() const override {
    return {.name = "plan",
            .operands = "INPUT...",
            .summary = "Show what apply would change, field by field.",
            .description =
                "Compares the inputs with the agent, and shows what apply would add (+), change (~) "
                "and remove (-). Writes nothing. A conflict (!) ends in status 1, since apply would "
                "fail on it.",
            .examples = {{"Review an edit", "consul-sync plan web.nomad.hcl --port http=8080"},
                         {"End in status 2 if the agent has drifted",
                          "consul-sync plan services.d --owner edge --detailed-exitcode"}}};
  }

  void declare(Flags& flags) override {
    flags.toggle("detailed-exitcode", detailed_exitcode_, "End in status 2 if there are changes.");
    declare_goal(flags);
    declare_json(flags, json_);
  }

  Result<ExitStatus> run(Console& console) override {
    const auto goal = read_goal(console);
    if (!goal) return fail(goal.error());
    const auto planned = plan_once(target(), *goal);
    if (!planned) return fail_with(planned.error());
    console.print(json_ ? plan_json(planned->plan) : plan_text(planned->plan, console.style()));
    if (!declared().errors.empty()) return ExitStatus::bad_usage;

    Tally tally;
    for (const auto& action : planned->plan.actions) tally.count(action);
    if (tally.conflicts > 0)
      return fail(Error::Kind::conflict, "apply would fail on " + counted(tally.conflicts, "conflict"));
    return detailed_exitcode_ && tally.any_change() ? ExitStatus::changes_found : ExitStatus::done;
  }

 private:
  bool detailed_exitcode_{};
  bool json_{};
};

}  // namespace

std::unique_ptr<Command> plan_command() { return std::make_unique<PlanCommand>(); }

}  // namespace consul_sync::cli
