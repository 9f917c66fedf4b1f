#include <algorithm>
#include <optional>

#include "cli/carry_out.h"
#include "cli/command.h"
#include "cli/json_output.h"
#include "cli/planner.h"
#include "cli/wait.h"
#include "cli/wording.h"

namespace consul_sync::cli {
namespace {

bool was_denied(const Result<Outcome>& result) {
  return !result && result.error().kind == Error::Kind::denied;
}

class ApplyCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {
        .name = "apply",
        .operands = "INPUT...",
        .summary = "Reconcile once.",
        .description =
            "Registers what the inputs declare, updates in place what differs, and removes the "
            "owner's other services. One service's failure stops no other. While any input is "
            "bad, nothing is removed.",
        .examples = {{"Register a job's services, and wait until they get traffic",
                      "consul-sync apply web.nomad.hcl --port http=8080 --wait 30s"},
                     {"Take over from `consul services register`", "consul-sync apply cache.hcl --adopt"}}};
  }

  void declare(Flags& flags) override {
    declare_wait(flags, wait_);
    planner_.declare(flags);
    declare_json(flags, json_);
  }

  Result<ExitStatus> run(Console& console) override {
    const auto planned = planner_.make(console);
    if (!planned) return fail(planned.error());
    const auto outcomes = carry_out(*planned->agent, planned->plan, planned->node, console, json_);
    if (!planned->denial_note.empty() && std::ranges::any_of(outcomes, was_denied))
      console.note(planned->denial_note);
    if (json_) console.print(plan_json(planned->plan, outcomes));
    if (!planned->declared.errors.empty()) return ExitStatus::bad_usage;
    if (!all_succeeded(outcomes)) return ExitStatus::failed;
    if (!wait_) return ExitStatus::done;

    const auto& declared = planned->declared;
    return wait_until_serving(*planned->agent, declared, *wait_, console).map([&] {
      if (!json_)
        console.print("Passing in the catalog: " + counted(declared.desired.size(), "service") + ".\n");
      return ExitStatus::done;
    });
  }

 private:
  Planner planner_;
  std::optional<Duration> wait_;
  bool json_{};
};

}  // namespace

std::unique_ptr<Command> apply_command() { return std::make_unique<ApplyCommand>(); }

}  // namespace consul_sync::cli
