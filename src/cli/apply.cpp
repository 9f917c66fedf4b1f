#include <algorithm>
#include <functional>
#include <optional>

#include "cli/action_printer.h"
#include "cli/command.h"
#include "cli/goal_flags.h"
#include "cli/json_output.h"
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
            "bad, nothing is removed. After writing, apply reads the agent again, and fails if "
            "another process has changed the result.",
        .examples = {{"Register a job's services, and wait until they get traffic",
                      "consul-sync apply web.nomad.hcl --port http=8080 --wait 30s"},
                     {"Take over from `consul services register`", "consul-sync apply cache.hcl --adopt"}}};
  }

  void declare(Flags& flags) override {
    declare_wait(flags, wait_);
    flags_.declare(flags);
    declare_json(flags, json_);
  }

  Result<ExitStatus> run(Console& console) override {
    auto prepared = flags_.prepare(console);
    if (!prepared) return fail(prepared.error());
    ActionPrinter printer{console, json_};
    const auto applied = apply_once(*prepared->target, prepared->goal(), std::ref(printer));
    if (!applied) return fail(prepared->final_error(applied.error()));
    printer.finish(*applied);
    warn_of_unprobed_roles(prepared->declared.desired, console);
    warn_of_unprobed_checks(*prepared, console);
    note_running_daemon(*applied, console);
    if (!prepared->denial_note.empty() && std::ranges::any_of(applied->outcomes, was_denied))
      console.note(prepared->denial_note);

    const auto& declared = prepared->declared;
    if (!applied->read_back) return fail(prepared->final_error(applied->read_back.error()));
    if (!declared.errors.empty()) return ExitStatus::bad_usage;
    if (!all_succeeded(applied->outcomes)) return ExitStatus::failed;
    if (!wait_) return ExitStatus::done;
    return wait_until_serving(*prepared->target, declared, *wait_, console).map([&] {
      if (!json_)
        console.print("Passing in the catalog: " + counted(declared.desired.size(), "service") + ".\n");
      return ExitStatus::done;
    });
  }

 private:
  GoalFlags flags_;
  std::optional<Duration> wait_;
  bool json_{};
};

}  // namespace

std::unique_ptr<Command> apply_command() { return std::make_unique<ApplyCommand>(); }

}  // namespace consul_sync::cli
