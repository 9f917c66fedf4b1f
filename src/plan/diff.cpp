#include "plan/diff.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "model/marks.h"
#include "model/mesh.h"
#include "model/words.h"
#include "plan/external_nodes.h"

namespace consul_sync {
namespace {

std::string check_line(std::string_view name, const CheckId& id, std::string_view type) {
  return fmt::format("{} ({})", name.empty() ? id.str() : name, type);
}

// The agent names a check that was declared without a name.
std::string check_line(const Check& check, const Observed& observed) {
  const auto* registered = observed.find_check(check.id);
  return check_line(check.name.empty() && registered != nullptr ? registered->name : check.name, check.id,
                    type_of(check.probe));
}

// The agent lists a check's ID, name and type, but not its settings. The digest covers those.
void compare_checks(const char* field, const std::vector<Check>& expected, const Service& registered,
                    const PlanContext& context, Difference& difference) {
  std::vector<const CheckState*> ours;
  std::size_t matching = 0;
  for (const auto& check : context.observed.checks_of(registered.id)) {
    const auto wanted = std::ranges::find(expected, check.id, &Check::id);
    if (wanted == expected.end() && !context.ownership.owns(check, registered)) continue;
    ours.push_back(&check);
    if (wanted == expected.end()) {
      difference.stale_checks.push_back(check.id);
    } else if (check.type.empty() || check.type == type_of(wanted->probe)) {
      ++matching;
    }
  }
  if (matching == expected.size() && matching == ours.size()) return;
  difference.checks_missing |= matching < expected.size();

  std::vector<std::string> before;
  std::vector<std::string> after;
  before.reserve(ours.size());
  after.reserve(expected.size());
  for (const auto* check : ours) before.push_back(check_line(check->name, check->id, check->type));
  for (const auto& check : expected) after.push_back(check_line(check, context.observed));
  if (std::ranges::is_permutation(before, after)) return;
  difference.changes.push_back({field, std::move(before), std::move(after), FieldChange::Kind::checks});
}

bool has_other_digest(const Service& wanted, const Service& registered) {
  return marks::value_of(registered, marks::digest_key) != marks::value_of(wanted, marks::digest_key);
}

void compare_roles(const Service& wanted, const Service& registered, Difference& difference) {
  const std::string before{marks::value_of(registered, marks::roles_key)};
  const std::string after{marks::value_of(wanted, marks::roles_key)};
  difference.roles_changed = before != after;
  const auto shown = [](const std::string& mark) { return mark.empty() ? FieldChange::Value{} : mark; };
  if (difference.roles_changed) difference.changes.push_back({"roles", shown(before), shown(after)});
}

void compare_sidecar(const Service& parent, const PlanContext& context, Difference& difference) {
  const auto& wanted = *parent.sidecar;
  const auto* registered = context.observed.find(wanted.id);
  if (registered == nullptr) {
    difference.changes.push_back({"sidecar", {}, wanted.id.str(), FieldChange::Kind::missing_sidecar});
    return;
  }
  difference.declaration_changed |= has_other_digest(parent, *registered);
  std::ranges::move(sidecar_field_changes(wanted, *registered), std::back_inserter(difference.changes));
  compare_checks("sidecar.checks", wanted.checks.empty() ? default_sidecar_checks(parent.id) : wanted.checks,
                 *registered, context, difference);
}

}  // namespace

Difference diff(const Service& wanted, const Service& registered, const PlanContext& context) {
  Difference difference{.changes = service_field_changes(wanted, registered),
                        .declaration_changed = has_other_digest(wanted, registered)};
  compare_checks("checks", wanted.checks, registered, context, difference);
  compare_roles(wanted, registered, difference);
  std::ranges::move(own_node_changes(wanted, registered, context), std::back_inserter(difference.changes));
  if (wanted.sidecar) compare_sidecar(wanted, context, difference);
  return difference;
}

}  // namespace consul_sync
