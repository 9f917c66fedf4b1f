#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/agent_flags.h"
#include "cli/command.h"
#include "cli/json_output.h"
#include "cli/owner_flags.h"
#include "cli/suggest.h"
#include "cli/target_choice.h"
#include "cli/wording.h"
#include "model/describe.h"
#include "model/marks.h"
#include "plan/maintenance.h"
#include "status/diagnose.h"
#include "status/holders.h"
#include "status/maintenance.h"

namespace consul_sync::cli {
namespace {

std::string hint_about_foreign(const Service& service, const Traits& traits) {
  if (const auto holder = marks::owner_of(service))
    return fmt::format("; owner {} has one", in_quotes(holder->str()));
  return fmt::format("; the one {} is not consul-sync's{}", traits.place,
                     traits.holds_external_services ? "" : ", so use `consul maint`");
}

/// Finds consul-sync's services with this name or ID, or all of them. If an owner is given, only that owner's
/// services count. Finding none is an error.
Result<std::vector<Service>> select_services(const std::optional<std::string>& name,
                                             const std::optional<Owner>& owner, const Observed& observed,
                                             const Traits& traits) {
  std::vector<Service> found;
  std::string hint;
  for (const auto& [id, service] : observed.services()) {
    if (name && !status::is_called(service, *name)) continue;
    if (is_held_by(service, owner)) {
      found.push_back(service);
    } else {
      hint = hint_about_foreign(service, traits);
    }
  }
  // A container may have the name of another container's service. The service is then meant.
  const auto is_named = [&](const Service& service) {
    return name && status::has_name_or_id(service, *name);
  };
  if (std::ranges::any_of(found, is_named)) std::erase_if(found, std::not_fn(is_named));
  if (!found.empty()) return found;
  const auto known = status::names_in(observed, owner);
  if (hint.empty() && name) hint = did_you_mean(*name, known);
  if (hint.empty()) {
    hint = known.empty() ? fmt::format("; {}", hidden_by_acls) : "; `consul-sync status` lists them";
    if (!traits.holds_external_services) {
      hint +=
          "; for an external service, give --catalog, and for a container that has no service, see "
          "`consul-sync status --docker`";
    }
  }
  return fail(Error::Kind::not_found, fmt::format("{} has no service {}{}{}",
                                                  owner ? "owner " + in_quotes(owner->str()) : "consul-sync",
                                                  name ? in_quotes(*name) + ' ' : "", traits.place, hint));
}

class MaintCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {
        .name = "maint",
        .operands = "enable|disable [NAME]",
        .summary = "Turn services' maintenance mode on or off.",
        .description =
            "Turns maintenance mode on or off for consul-sync's services with this name, ID or container's "
            "name. A service in "
            "maintenance mode gets no traffic, and a later apply does not end the mode. If an owner is set, "
            "only that owner's services are changed. In place of a name, give --all, or --owner alone.",
        .examples = {{"Take a service out of traffic", "consul-sync maint enable web --reason 'disk swap'"},
                     {"Put it back", "consul-sync maint disable web"},
                     {"Take every service out, and wait until the catalog shows it",
                      "consul-sync maint enable --all --wait 30s"}}};
  }

  void declare(Flags& flags) override {
    flags.operands(operands_);
    flags.option("reason", "TEXT", into(reason_), "The reason, which status and Consul show.");
    flags.toggle("all", all_, "Change all of consul-sync's services on this agent.");
    flags.option(
        "wait", "DURATION", into(wait_),
        "Wait until the catalog shows the change. Exit with status 1 if that takes longer than DURATION.");
    owner_.declare(flags);
    agent_.declare(flags);
    declare_target(flags, target_kind_);
    declare_json(flags, json_);
  }

  Result<ExitStatus> run(Console& console) override {
    const auto config = check_operands().and_then([&] { return agent_.config(); });
    if (!config) return fail(config.error());
    const auto connected = connect_once(*config, target_kind_, console);
    if (!connected) return fail(connected.error());
    auto& target = **connected;
    const auto observed = observe(target);
    if (!observed) return fail(observed.error());
    const auto name = operands_.size() > 1 ? std::optional{operands_[1]} : std::nullopt;
    const auto services = select_services(name, owner_.given(), *observed, target.traits());
    if (!services) return fail(services.error());

    Outcomes outcomes;
    for (const auto& service : *services)
      outcomes.push_back(switch_mode(target, service, *observed, console));
    if (json_) console.print(maintenance_json(operands_[0], *services, outcomes));
    if (!all_succeeded(outcomes)) return ExitStatus::failed;
    if (!wait_) return ExitStatus::done;
    return status::wait_for_maintenance(target, *services, enables(), *wait_).map([] {
      return ExitStatus::done;
    });
  }

 private:
  [[nodiscard]] Result<> check_operands() const {
    const std::vector<std::string> verbs{"enable", "disable"};
    const bool has_verb = !operands_.empty() && std::ranges::count(verbs, operands_[0]) > 0;
    // An owner from the environment is not enough, because the name may simply have been forgotten.
    const bool has_selection =
        operands_.size() == 2 ? !all_ : operands_.size() == 1 && (all_ || owner_.typed());
    if (has_verb && has_selection) return {};
    return bad_usage(
        fmt::format("maint needs enable or disable, and then one service's name, or --all, or --owner{}",
                    has_verb || operands_.empty() ? "" : did_you_mean(operands_[0], verbs)));
  }

  [[nodiscard]] bool enables() const { return operands_[0] == "enable"; }

  Result<Outcome> switch_mode(Target& target, const Service& service, const Observed& observed,
                              Console& console) const {
    // A service that has stopped is registered only for its mode, and no process may be left to remove it.
    const bool removes = !enables() && has_stopped_in_maintenance(service.id, observed);
    auto outcome = target.set_maintenance(service, enables() ? std::optional{reason_} : std::nullopt).map([] {
      return Outcome::done;
    });
    if (outcome && removes)
      outcome = purge(target, observed.copy(), {service.id}, [](const auto&, const auto&) {}).outcomes.at(0);
    if (!outcome) {
      console.error(outcome.error().message);
    } else if (!json_) {
      console.print(fmt::format("{} is {} maintenance mode{}.\n", describe(service),
                                enables() ? "in" : "out of",
                                removes ? ", and is removed, because it has stopped" : ""));
    }
    return outcome;
  }

  std::vector<std::string> operands_;
  std::string reason_{"Set with consul-sync maint"};
  OwnerFlags owner_;
  AgentFlags agent_;
  std::optional<Duration> wait_;
  bool all_{};
  TargetKind target_kind_{};
  bool json_{};
};

}  // namespace

std::unique_ptr<Command> maint_command() { return std::make_unique<MaintCommand>(); }

}  // namespace consul_sync::cli
