#include "plan/conflict.h"

#include <fmt/format.h>

#include "base/text.h"
#include "model/marks.h"
#include "model/registration.h"

namespace consul_sync {
namespace {

std::string service_conflict(const Service& holder) {
  if (const auto owner = marks::owner_of(holder)) {
    return fmt::format(
        "the ID {} belongs to owner {}; choose another ID, or take over from that owner with --adopt-from, "
        "which also removes its services that are not declared here",
        in_quotes(holder.id.str()), in_quotes(owner->str()));
  }
  return fmt::format(
      "the ID {} belongs to a service with no owner; take it over with --adopt. If it was adopted before, "
      "its file is probably still in Consul's config directory, and `consul reload` stripped our marks: "
      "adopt, remove the file, then reload",
      in_quotes(holder.id.str()));
}

std::optional<std::string> check_conflict(const Check& wanted, const ServiceId& service,
                                          const Situation& situation) {
  const auto* held = situation.observed.find_check(wanted.id);
  if (held == nullptr) return {};
  const auto& ownership = situation.ownership;
  const auto* holder = situation.observed.find(held->service);
  if (holder == nullptr) {
    // The two lists are read one after the other, so a check of ours may be there without its service.
    if (held->service == service && marks::is_marked(*held)) return {};
  } else if (holder->id == service) {
    // Adopting a service takes the checks that we declare for it, whatever their IDs.
    if (ownership.owns(*held, *holder) || !ownership.owns(*holder)) return {};
  } else if (ownership.owns(*holder) && ownership.owns(*held, *holder)) {
    return {};
  }
  return fmt::format("the check ID {} belongs to someone else's check on {}; choose another ID",
                     in_quotes(wanted.id.str()),
                     held->service.empty() ? "the node" : "service " + in_quotes(held->service.str()));
}

}  // namespace

std::optional<std::string> find_conflict(const Service& wanted, const Situation& situation) {
  for (const auto* part : with_sidecar(wanted)) {
    const auto* holder = situation.observed.find(part->id);
    if (holder != nullptr && !situation.ownership.may_overwrite(*holder)) return service_conflict(*holder);
    for (const auto* twin : situation.observed.case_twins_of(part->id)) {
      if (situation.ownership.owns(*twin)) continue;
      return fmt::format(
          "the catalog ignores case, and would take the ID {} for someone else's {}; choose another ID",
          in_quotes(part->id.str()), in_quotes(twin->id.str()));
    }
    for (const auto& check : part->checks) {
      if (auto reason = check_conflict(check, part->id, situation)) return reason;
    }
  }
  return {};
}

}  // namespace consul_sync
