#include <optional>

#include "cli/command.h"
#include "cli/json_output.h"
#include "cli/scope_flags.h"
#include "cli/status_text.h"
#include "cli/wait.h"
#include "cli/wording.h"

namespace consul_sync::cli {
namespace {

class StatusCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {.name = "status",
            .operands = "[INPUT...]",
            .summary = "Show owners, services and health, and why a service gets no traffic.",
            .description =
                "Lists consul-sync's services on the agent. For each one that gets no traffic it gives the "
                "causes, such as a failing check, maintenance mode, a lapsed lease or a missing catalog "
                "entry. With inputs, it also lists declared services that are not registered, are in "
                "conflict, or are ruled out by a constraint. You need not give a job's dynamic ports.\n\n"
                "Without --wait, the exit status is 0 even if services are unhealthy.",
            .examples = {{"Everything that consul-sync has registered here", "consul-sync status"},
                         {"Why is this job not getting traffic?", "consul-sync status web.nomad.hcl"}}};
  }

  void declare(Flags& flags) override {
    declare_wait(flags, wait_);
    scope_.declare(flags);
    scope_.input_flags.declare_allow_empty(flags);
    declare_json(flags, json_);
  }

  Result<ExitStatus> run(Console& console) override {
    const auto config = scope_.agent.config();
    if (!config) return fail(config.error());
    if (!scope_.input_flags.has_input()) return report({.owner = scope_.owner.given()}, *config, console);

    const auto declared = scope_.read(*config, console);
    if (!declared) return fail(declared.error());
    auto query = query_for(*declared);
    // A placeholder for a port would show up as a change to the port, and to whatever is derived from it.
    query.compare_fields = !declared->ports_made_up;
    return report(query, *config, console);
  }

 private:
  Result<ExitStatus> report(const status::Query& query, const AgentConfig& config, Console& console) const {
    const auto findings =
        survey_with_progress(*connect_for_speed(config), query, wait_.value_or(Duration{}), console);
    if (!findings) return fail(findings.error());
    console.print(json_ ? status_json(*findings) : status_text(*findings, console.style()));
    if (findings->empty() && query.desired == nullptr) console.note(hidden_by_acls);
    if (!wait_) return ExitStatus::done;
    return require_serving(*findings, query, *wait_).map([] { return ExitStatus::done; });
  }

  ScopeFlags scope_;
  std::optional<Duration> wait_;
  bool json_{};
};

}  // namespace

std::unique_ptr<Command> status_command() { return std::make_unique<StatusCommand>(); }

}  // namespace consul_sync::cli
