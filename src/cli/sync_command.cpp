#include "cli/sync_command.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "cli/fit.h"
#include "cli/target_choice.h"
#include "cli/undeclared.h"

namespace consul_sync::cli {
namespace {

bool any_without_address(const Desired& desired) {
  return std::ranges::any_of(desired, [](const auto& entry) {
    return entry.second.service.address.empty() && !entry.second.service.node;
  });
}

}  // namespace

tl::unexpected<Error> SyncCommand::fail_with(Error error) const {
  if (!declared_.errors.empty()) error.kind = Error::Kind::invalid;
  return fail(std::move(error));
}

void SyncCommand::declare_goal(Flags& flags) {
  flags.toggle("no-prune", no_prune_, "Remove no service.");
  flags.toggle("force", force_, "Write every service again, as after a change of token.");
  inputs_.declare(flags);
  inputs_.declare_allow_empty(flags);
  inputs_.declare_sources_and_target(flags);
  owner_.declare_with_adoption(flags);
  agent_.declare(flags);
}

Result<Goal> SyncCommand::read_goal(Console& console) {
  const auto config = agent_.config();
  if (!config) return fail(config.error());
  if (auto fits = inputs_.given.wants_external() ? owner_.check_fit_for_catalog() : Result<>{}; !fits)
    return fail(fits.error());
  if (const auto given = inputs_.require_inputs_and(owner_.given()); !given) return fail(given.error());
  // Only the catalog uses this ownership, and it has no default owner.
  auto target = connect_once(*config, inputs_.given.target, console,
                             owner_.ownership(owner_.given().value_or(Owner{})));
  if (!target) return fail(target.error());
  target_ = std::move(*target);
  early_list_.emplace(*target_);

  auto declared = read_declared(MustLoad::one_input, inputs_, owner_.given(), &*config, console);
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

  config_ = *config;
  declared_ = std::move(*declared);
  return Goal{declared_.workloads, declared_.desired, std::move(options), declared_.reports, &*early_list_};
}

}  // namespace consul_sync::cli
