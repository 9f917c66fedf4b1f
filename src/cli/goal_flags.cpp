#include "cli/goal_flags.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/fit.h"
#include "cli/target_choice.h"
#include "cli/undeclared.h"
#include "cli/wait.h"
#include "cli/wording.h"
#include "model/describe.h"
#include "model/external.h"

namespace consul_sync::cli {
namespace {

bool any_without_address(const Desired& desired) {
  return std::ranges::any_of(desired, [](const auto& entry) {
    return entry.second.service.address.empty() && !entry.second.service.node;
  });
}

}  // namespace

Error Prepared::final_error(Error error) const {
  if (!declared.errors.empty()) error.kind = Error::Kind::invalid;
  return error;
}

void GoalFlags::declare(Flags& flags) {
  flags.toggle("no-prune", no_prune_, "Remove no service.");
  flags.toggle("force", force_, "Write every service again, as after a change of token.");
  inputs_.declare(flags);
  inputs_.declare_allow_empty(flags);
  inputs_.declare_sources_and_target(flags);
  owner_.declare_with_adoption(flags);
  agent_.declare(flags);
}

Result<Prepared> GoalFlags::prepare(Console& console) const {
  const auto config = agent_.config();
  if (!config) return fail(config.error());
  if (auto fits = inputs_.given.for_catalog ? owner_.check_fit_for_catalog() : Result<>{}; !fits)
    return fail(fits.error());
  auto declared = read_declared(inputs_, owner_.given(), &*config, console);
  if (!declared) return fail(declared.error());

  const bool whole = declared->may_prune;
  for (const auto& error : declared->errors) console.error(error.message);
  if (!whole) console.warn("the other inputs go ahead, but no service is removed until every input is good");
  note_filtered(*declared, console);
  if (any_without_address(declared->desired)) {
    source::AgentNode node{*config, [](LogLevel /*level*/, const std::string& /*message*/) {}};
    warn_of_remote_agent(node, inputs_.given, console);
  }

  PassOptions options{
      .ownership = owner_.ownership(declared->owner), .prune = whole && !no_prune_, .force = force_};
  options.ownership.reserved_sources = declared->reserved_sources;
  options.ownership.removal_of =
      removal_of_undeclared(inputs_, owner_.given(), Unmarked::find_file,
                            [&console](const std::string& message) { console.note(message); });
  auto target = connect_once(*config, inputs_.given.for_catalog, console, options.ownership);
  if (!target) return fail(target.error());
  return Prepared{std::move(*target), std::move(*declared), std::move(options), note_on_denial(*config)};
}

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

void warn_of_unprobed_checks(const Prepared& prepared, Console& console) {
  const auto needs_writer = [has_esm = status::esm_is_alive(*prepared.target)](const auto& entry) {
    return external::needs_writer(entry.second.service, !entry.second.service.checks.empty(), has_esm);
  };
  if (std::ranges::any_of(prepared.declared.desired, needs_writer))
    warn_of_missing_writers(status::writers_of(*prepared.target, {prepared.declared.owner}), console);
}

void note_running_daemon(const Planned& planned, Console& console) {
  if (planned.held_by_daemon.empty()) return;
  console.note(
      fmt::format("a running consul-sync holds the lease or runs the script checks of {}, and that stays so. "
                  "If that process has just ended, apply again once those checks are critical",
                  counted(planned.held_by_daemon.size(), "service")));
}

}  // namespace consul_sync::cli
