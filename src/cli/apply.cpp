#include <algorithm>
#include <functional>
#include <optional>

#include <fmt/format.h>

#include "cli/action_printer.h"
#include "cli/json_output.h"
#include "cli/sync_command.h"
#include "cli/wait.h"
#include "cli/wording.h"
#include "model/describe.h"
#include "model/external.h"
#include "status/writers.h"

namespace consul_sync::cli {
namespace {

bool was_denied(const Result<Outcome>& result) {
  return !result && result.error().kind == Error::Kind::denied;
}

/// The comparison with the agent has shown whether a daemon probes the roles.
void warn_of_unprobed_roles(const Desired& desired, Console& console) {
  for (const auto& [id, registration] : desired) {
    const auto& service = registration.service;
    if (service.roles.empty()) continue;
    console.warn(fmt::format(
        "{} has roles, and roles need `consul-sync run` or `consul-sync exec`: {}", describe(service),
        lease_of(service) > Duration::zero() ? "apply leaves them to the one that is running"
                                             : "apply registers the service without them"));
  }
}

/// Warns if the services have checks that only `run --catalog` would probe, and none is running.
void warn_of_unprobed_checks(Target& target, const Declared& declared, bool has_esm, Console& console) {
  const auto needs_writer = [&](const auto& entry) {
    return external::needs_writer(entry.second.service, !entry.second.service.checks.empty(), has_esm);
  };
  if (std::ranges::any_of(declared.desired, needs_writer))
    warn_of_missing_writers(status::writers_of(target, {declared.owner}), console);
}

/// The user may have meant to take these services over from the daemon.
void note_running_daemon(const Planned& planned, Console& console) {
  if (planned.held_by_daemon.empty()) return;
  console.note(
      fmt::format("a running consul-sync holds the lease or runs the script checks of {}, and that stays so. "
                  "If that process has just ended, apply again once those checks are critical",
                  counted(planned.held_by_daemon.size(), "service")));
}

class ApplyCommand final : public SyncCommand {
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
    declare_goal(flags);
    declare_json(flags, json_);
  }

  Result<ExitStatus> run(Console& console) override {
    const auto goal = read_goal(console);
    if (!goal) return fail(goal.error());
    ActionPrinter printer{console, json_};
    const auto applied = apply_once(target(), *goal, std::ref(printer));
    if (!applied) return fail_with(applied.error());
    printer.finish(*applied);
    warn_of_unprobed_roles(declared().desired, console);
    warn_of_unprobed_checks(target(), declared(), applied->esm_is_alive, console);
    note_running_daemon(*applied, console);
    if (const auto note = note_on_denial(agent());
        !note.empty() && std::ranges::any_of(applied->outcomes, was_denied))
      console.note(note);

    if (!applied->read_back) return fail_with(applied->read_back.error());
    if (!declared().errors.empty()) return ExitStatus::bad_usage;
    if (!all_succeeded(applied->outcomes)) return ExitStatus::failed;
    if (!wait_) return ExitStatus::done;
    return wait_until_serving(target(), declared(), *wait_, console).map([&] {
      if (!json_)
        console.print("Passing in the catalog: " + counted(declared().desired.size(), "service") + ".\n");
      return ExitStatus::done;
    });
  }

 private:
  std::optional<Duration> wait_;
  bool json_{};
};

}  // namespace

std::unique_ptr<Command> apply_command() { return std::make_unique<ApplyCommand>(); }

}  // namespace consul_sync::cli
