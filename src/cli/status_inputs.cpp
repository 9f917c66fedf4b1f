#include "cli/status_inputs.h"

#include <algorithm>
#include <utility>

#include "cli/wait.h"
#include "status/holders.h"

namespace consul_sync::cli {
namespace {

/// Stands in where the inputs have no default owner. It is never shown or stored.
const Owner placeholder_owner{"status:no-owner"};

}  // namespace

StatusInputs::StatusInputs(const ScopeFlags& scope, const AgentConfig& config, Declared first)
    : scope_(scope), config_(config), first_(std::move(first)) {}

Result<StatusInputs> StatusInputs::read(const ScopeFlags& scope, const AgentConfig& config,
                                        Console& console) {
  const auto& flags = scope.input_flags;
  auto owner = scope.owner.given();
  // A pipe cannot be read again for another owner.
  if (!flags.require_inputs_and(owner) && std::ranges::none_of(flags.inputs, source::is_stream)) {
    owner = placeholder_owner;
  }
  return scope.read(MustLoad::no_input, owner, config, console).map([&](Declared&& first) {
    return StatusInputs{scope, config, std::move(first)};
  });
}

std::optional<Error> StatusInputs::error() const {
  // A container's bad label does not keep the inputs from loading.
  if (first_.may_prune || first_.errors.empty()) return {};
  return first_.errors.back();
}

Result<status::Survey> StatusInputs::survey(Target& target, const std::vector<std::string>& names,
                                            const Console& console) {
  const auto snapshot = status::take_snapshot(target, tokens_of(first_.desired));
  if (!snapshot) return fail(snapshot.error());

  const auto& declared = declared_by_holder(snapshot->agent, console);
  auto query = query_for(declared);
  query.names = names;
  // A placeholder for a port would show up as a change to the port, and to whatever is derived from it.
  query.compare_fields = !declared.ports_made_up;
  if (&declared != &first_ && !error() &&
      std::ranges::none_of(scope_.input_flags.inputs, input::is_directory_input)) {
    query.others = status::Query::Others::omitted;
  }
  // With no good input there is no way to find the owner, so all owners' services are shown.
  if (!declared.any_loaded && !scope_.owner.given()) {
    query.owner.reset();
    query.desired = nullptr;
  }
  auto findings = status::diagnose(query, *snapshot);
  for (auto& finding : findings) {
    if (finding.owner == placeholder_owner) finding.owner = {};
  }
  return status::survey_of(std::move(findings), query);
}

/// Returns the inputs as read for the owner that holds the most of their services. A given or default owner
/// that holds any is preferred.
const Declared& StatusInputs::declared_by_holder(const Observed& agent, const Console& console) {
  const auto* best = &first_;
  auto most_held = status::count_held(first_.desired, first_.owner, agent);
  if (scope_.owner.given() || most_held > 0) return *best;

  auto quiet = console.for_errors_only();
  for (const auto& owner : status::possible_holders(first_.desired, agent)) {
    if (!by_other_owner_.contains(owner)) {
      by_other_owner_.emplace(owner, scope_.read(MustLoad::no_input, owner, config_, quiet));
    }
    const auto& declared = by_other_owner_.at(owner);
    const auto held = declared ? status::count_held(declared->desired, owner, agent) : 0;
    if (held <= most_held) continue;
    best = &*declared;
    most_held = held;
  }
  return *best;
}

}  // namespace consul_sync::cli
