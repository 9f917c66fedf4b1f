#include "plan/ownership.h"

#include <algorithm>

#include "base/catching.h"
#include "model/ids.h"
#include "model/marks.h"

namespace consul_sync {

bool Ownership::owns(const Service& registered) const {
  const auto mark = marks::value_of(registered, marks::owner_key);
  const auto is_the_mark = [&](const Owner& candidate) { return candidate.str() == mark; };
  return (!mark.empty() && (is_the_mark(owner) || std::ranges::any_of(adopt_from, is_the_mark))) ||
         named.contains(registered.id);
}

bool Ownership::owns(const ExternalNode& node) const {
  const auto mark = marks::owner_of(node);
  return mark && (*mark == owner || std::ranges::count(adopt_from, *mark) > 0);
}

bool Ownership::may_overwrite(const Service& registered, const Service& declared) const {
  const bool matches = registered.name == declared.name && registered.port == declared.port;
  return owns(registered) || ((adopt || (adopt_matching && matches)) && !marks::owner_of(registered));
}

bool Ownership::may_succeed(const Service& registered) const {
  return owns(registered) || (adopt_matching && !marks::owner_of(registered));
}

Removal Ownership::removal(const Service& registered) const {
  if (named.contains(registered.id)) return Removal::now;
  if (!removal_of) return keep_maintenance ? Removal::after_maintenance : Removal::now;
  return catching("removal_of", [&] { return Result<Removal>{removal_of(registered)}; })
      .value_or(Removal::never);
}

bool Ownership::is_of_later_instance(const Service& registered) const {
  if (known_instances.empty()) return false;
  const auto mark = marks::value_of(registered, marks::instance_key);
  // A later process may have written before our first list, and an earlier one after it.
  if (const auto its_start = marks::start_of_instance(mark); its_start && started_at)
    return *its_start > *started_at;
  return !mark.empty() && !known_instances.contains(mark);
}

bool Ownership::owns(const CheckState& check, const Service& registered) const {
  if (marks::is_marked(check)) return true;
  // The agent makes two checks for a sidecar that declares none, and they cannot carry a mark.
  const bool made_for_sidecar =
      registered.kind == ServiceKind::connect_proxy && check.name.starts_with("Connect Sidecar ");
  return (adopt || adopt_matching || made_for_sidecar) && is_default_check_id(check.id, registered.id);
}

bool is_held_by(const Service& registered, const std::optional<Owner>& owner) {
  return owner ? Ownership{*owner}.owns(registered) : marks::owner_of(registered).has_value();
}

}  // namespace consul_sync
