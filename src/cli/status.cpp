#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/cluster_text.h"
#include "cli/command.h"
#include "cli/json_output.h"
#include "cli/status_inputs.h"
#include "cli/status_text.h"
#include "cli/suggest.h"
#include "cli/target_choice.h"
#include "cli/wait.h"
#include "cli/wording.h"
#include "config/input/files.h"
#include "consul/nodes.h"
#include "status/cluster.h"
#include "status/holders.h"

namespace consul_sync::cli {
namespace {

constexpr std::string_view to_see_declared =
    "to see why a declared service is missing, give its file or directory, or --docker";

bool looks_like_path(const std::string& operand) {
  return operand.find('/') != std::string::npos || input::has_input_extension(operand);
}

std::string writers_text(const std::vector<status::Writer>& writers) {
  std::string text;
  for (const auto& writer : writers) {
    if (const auto process = writer.description.value_or(std::nullopt)) {
      text +=
          fmt::format("The writer for the owner {} is {}. It probes the checks, with {}.\n",
                      printable(writer.owner), printable(*process),
                      writer.standby ? "a second opinion from " + printable(*writer.standby) : "no standby");
    }
  }
  return text;
}

class StatusCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {.name = "status",
            .operands = "[NAME | INPUT]...",
            .summary = "Show owners, services and health, and why a service gets no traffic.",
            .description =
                "Lists consul-sync's services on the agent, or those with the given names, IDs or "
                "containers' names. For each "
                "one that gets no traffic it gives the "
                "causes, such as a failing check, maintenance mode, a lapsed lease or a missing catalog "
                "entry.\n\n"
                "With inputs, it also lists bad files, and declared services that are not registered, are in "
                "conflict, or are ruled out by a constraint. You need not give the owner, or a job's dynamic "
                "ports.\n\n"
                "Without --wait, the exit status is 0 even if services are unhealthy.",
            .examples = {{"Everything that consul-sync has registered here", "consul-sync status"},
                         {"Why is this service not getting traffic?", "consul-sync status web"},
                         {"Is everything in this directory registered?",
                          "consul-sync status /etc/consul-sync/services.d"},
                         {"What is failing anywhere?", "consul-sync status --cluster"}}};
  }

  void declare(Flags& flags) override {
    declare_wait(flags, wait_);
    flags.toggle("cluster", of_cluster_, "Show the services of every node, from the catalog.");
    scope_.declare(flags);
    scope_.input_flags.declare_allow_empty(flags);
    declare_json(flags, json_);
  }

  Result<ExitStatus> run(Console& console) override {
    const auto config = scope_.agent.config();
    if (!config) return fail(config.error());
    separate_names_from_inputs();
    auto connected = connect_once(*config, scope_.input_flags.given.target, console);
    if (!connected) return fail(connected.error());
    target_ = std::move(*connected);
    const status::Query query{.owner = scope_.owner.given(), .names = names_};
    if (of_cluster_) {
      if (scope_.input_flags.has_input()) return bad_usage("--cluster takes services' names, and no INPUT");
      if (scope_.input_flags.given.wants_external()) {
        return bad_usage(
            "give --cluster for every node, or --catalog for the external services, and not both");
      }
      const auto agent = connect(tuned_for_speed(*config));
      return report([&] { return survey_cluster(*agent, *config, query); }, console);
    }
    if (!scope_.input_flags.has_input())
      return report([&] { return status::survey(*target_, query); }, console);

    auto inputs = StatusInputs::read(scope_, *config, console);
    if (!inputs) return fail(inputs.error());
    const auto bad_input = inputs->error();
    // The services of a bad input would never come.
    if (bad_input) wait_.reset();
    auto reported = report([&] { return inputs->survey(*target_, names_, console); }, console);
    if (!bad_input) return reported;
    if (!reported) console.error(reported.error().message);
    if (!has_printed_ || json_ || !names_.empty()) console.error(bad_input->message);
    return bad_input->kind == Error::Kind::invalid ? ExitStatus::bad_usage : ExitStatus::failed;
  }

 private:
  /// A word that looks like a path is an input even if nothing is there, so that the error says so.
  void separate_names_from_inputs() {
    auto& inputs = scope_.input_flags.inputs;
    const auto names = std::ranges::stable_partition(inputs, [&](const std::string& operand) {
      return looks_like_path(operand) || (!of_cluster_ && check_exists(operand));
    });
    names_.assign(names.begin(), names.end());
    inputs.erase(names.begin(), names.end());
  }

  static Result<status::Survey> survey_cluster(const Agent& agent, const AgentConfig& config,
                                               const status::Query& query) {
    return consul::list_nodes(config)
        .and_then(
            [&](const std::vector<NodeName>& nodes) { return status::diagnose_cluster(agent, nodes, query); })
        .map([&](status::Findings&& findings) { return status::survey_of(std::move(findings), query); });
  }

  Result<ExitStatus> report(const std::function<Result<status::Survey>()>& look, Console& console) {
    const auto survey = survey_with_progress(look, wait_.value_or(Duration{}), console);
    if (!survey) return fail(survey.error());
    const auto& findings = survey->findings;
    std::set<Owner> probing_owners;
    for (const auto& finding : findings) {
      if (finding.prober == status::Finding::Prober::writer) probing_owners.insert(finding.owner);
    }
    const auto writers = status::writers_of(*target_, probing_owners);
    if (json_) {
      console.print(status_json(findings, writers));
    } else if (of_cluster_ && names_.empty() && !findings.empty()) {
      console.print(cluster_text(findings, console.style()));
    } else if (!findings.empty() || names_.empty()) {
      console.print(status_text(findings, console.style()));
    }
    has_printed_ = true;
    if (!json_) console.print(writers_text(writers));
    warn_of_missing_writers(writers, console);
    if (findings.empty() && survey->lacks_service) console.note(hidden_by_acls);
    if (findings.empty() && !json_ && !of_cluster_ && !target_->traits().holds_external_services)
      console.note("external services are listed only with --catalog");
    if (!json_ && !wait_ && !of_cluster_ && names_.empty() && !scope_.input_flags.has_input())
      console.note(fmt::format("only registered services are listed; {}", to_see_declared));
    const auto outcome = wait_ ? require_passing(*survey, *wait_) : require_names(findings);
    return outcome.map([] { return ExitStatus::done; });
  }

  [[nodiscard]] Result<> require_names(const status::Findings& findings) const {
    for (const auto& name : names_) {
      const auto has_name = [&](const status::Finding& finding) {
        return status::is_called(finding.service, name);
      };
      if (std::ranges::any_of(findings, has_name)) continue;
      const auto owner = scope_.owner.given();
      const auto missing =
          fmt::format("the {} has no service {}{}", of_cluster_ ? "catalog" : target_->traits().name,
                      in_quotes(name), owner ? " of the owner " + in_quotes(owner->str()) : "");
      if (of_cluster_ || scope_.input_flags.has_input()) return bad_usage(missing);
      const auto listed = observe(*target_);
      if (const auto hint = listed ? did_you_mean(name, status::names_in(*listed, owner)) : ""; !hint.empty())
        return bad_usage(missing + hint);
      return bad_usage(fmt::format(
          "{}, and no file or directory has that name; {}, and to search the other nodes, give --cluster",
          missing, to_see_declared));
    }
    return {};
  }

  ScopeFlags scope_;
  std::unique_ptr<Target> target_;
  std::vector<std::string> names_;
  std::optional<Duration> wait_;
  bool of_cluster_{};
  bool json_{};
  bool has_printed_{};
};

}  // namespace

std::unique_ptr<Command> status_command() { return std::make_unique<StatusCommand>(); }

}  // namespace consul_sync::cli
