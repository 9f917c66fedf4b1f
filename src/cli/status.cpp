#include <optional>

#include "cli/command.h"
#include "cli/json_output.h"
#include "cli/scope_flags.h"
#include "cli/status_text.h"
#include "cli/survey.h"
#include "cli/wording.h"

namespace consul_sync::cli {
namespace {

class StatusCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {.name = "status",
            .operands = "[INPUT...]",
            .summary = "Show owners, services and health, and why one is not serving.",
            .description =
                "Lists consul-sync's services on the agent, and says of each that gets no traffic why: "
                "a failing check, maintenance mode, a lapsed lease, or the catalog not having it. With "
                "inputs it also finds those that are ruled out by a constraint, in conflict or not "
                "registered. A job's dynamic ports need not be given.\n\n"
                "Without --wait, the status is 0 whatever the services' health.",
            .examples = {{"Everything that consul-sync has registered here", "consul-sync status"},
                         {"Why is this job not getting traffic?", "consul-sync status web.nomad.hcl"}}};
  }

  void declare(Flags& flags) override {
    declare_wait(flags, wait_);
    scope_.declare(flags);
    scope_.reading.declare_allow_empty(flags);
    declare_json(flags, json_);
  }

  Result<ExitStatus> run(Console& console) override {
    const auto config = scope_.agent.config();
    if (!config) return fail(config.error());
    if (scope_.reading.inputs.empty()) return answer({.owner = scope_.owner.given()}, *config, console);

    const auto declared = scope_.read(*config, console);
    if (!declared) return fail(declared.error());
    return answer(
        {.declared = &*declared, .owner = declared->owner, .compare_fields = !declared->ports_made_up},
        *config, console);
  }

 private:
  Result<ExitStatus> answer(const Question& question, const AgentConfig& config, Console& console) const {
    const auto findings =
        survey_until_passing(*connect_for_speed(config), question, wait_.value_or(Duration{}), console);
    if (!findings) return fail(findings.error());
    console.print(json_ ? status_json(*findings) : status_text(*findings, console.style()));
    if (findings->empty() && question.declared == nullptr) console.note(hidden_by_acls);
    if (!wait_) return ExitStatus::done;
    return require_passing(*findings, question, *wait_).map([] { return ExitStatus::done; });
  }

  ScopeFlags scope_;
  std::optional<Duration> wait_;
  bool json_{};
};

}  // namespace

std::unique_ptr<Command> status_command() { return std::make_unique<StatusCommand>(); }

}  // namespace consul_sync::cli
