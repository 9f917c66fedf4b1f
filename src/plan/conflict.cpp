#include "plan/conflict.h"

#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "model/marks.h"
#include "model/registration.h"
#include "plan/external_nodes.h"

namespace consul_sync {
namespace {

Error conflict_error(std::string message, Remedy remedy = Remedy::none) {
  return {Error::Kind::conflict, std::move(message), remedy};
}

Error service_conflict(const Service& holder) {
  if (const auto owner = marks::owner_of(holder)) {
    return conflict_error(fmt::format("the ID {} belongs to owner {}; choose another ID",
                                      in_quotes(holder.id.str()), in_quotes(owner->str())),
                          Remedy::adopt_from);
  }
  constexpr auto of_reloads =
      ". If you adopted it before, its file is probably still in Consul's config directory, and `consul "
      "reload` "
      "stripped its owner: adopt it again, remove that file, and then reload";
  return conflict_error(
      fmt::format("the ID {} belongs to a service with no owner, {} on port {}{}", in_quotes(holder.id.str()),
                  in_quotes(holder.name), holder.port, holder.node ? "" : of_reloads),
      Remedy::adopt);
}

std::optional<Error> reservation_of(const Service& holder, const Service& wanted,
                                    const Ownership& ownership) {
  if (ownership.reserved_sources.empty()) return {};
  const std::string source{marks::value_of(holder, marks::input_key)};
  if (source == marks::value_of(wanted, marks::input_key) || !ownership.reserved_sources.contains(source))
    return {};
  return conflict_error(
      fmt::format("the ID {} belongs to {}, which has an error; mend that file, or delete it",
                  in_quotes(holder.id.str()), in_quotes(source)));
}

bool may_take_check(const CheckState& held, const ServiceId& service, const PlanContext& context) {
  const auto& ownership = context.ownership;
  const auto* holder = context.observed.find(held.service);
  // The two lists are read one after the other, so a check of ours may be listed without its service.
  if (holder == nullptr) return held.service == service && marks::is_marked(held);
  // Adopting a service takes the checks that we declare for it, whatever their IDs.
  if (holder->id == service) return ownership.owns(held, *holder) || !ownership.owns(*holder);
  return ownership.owns(*holder) && ownership.owns(held, *holder);
}

/// Returns the check that a write of this one would replace. The catalog ignores the case of IDs, so for an
/// external service that can be any check of its node whose ID differs in case alone.
const CheckState* check_replaced_by(const Check& check, const Service& service, const Observed& observed) {
  return service.node ? observed.find_check_in_any_case(check.id) : observed.find_check(check.id);
}

}  // namespace

std::optional<Error> find_conflict(const Service& wanted, const PlanContext& context) {
  for (const auto* part : with_sidecar(wanted)) {
    const auto* holder = context.observed.find(part->id);
    if (holder != nullptr && !context.ownership.may_overwrite(*holder, *part))
      return service_conflict(*holder);
    if (auto reserved = holder != nullptr ? reservation_of(*holder, wanted, context.ownership) : std::nullopt)
      return reserved;
    for (const auto* twin : context.observed.case_twins_of(part->id)) {
      if (context.ownership.owns(*twin)) continue;
      return conflict_error(fmt::format(
          "the catalog ignores case, and would take the ID {} for someone else's {}; choose another ID",
          in_quotes(part->id.str()), in_quotes(twin->id.str())));
    }
    for (const auto& check : part->checks) {
      const auto* held = check_replaced_by(check, *part, context.observed);
      if (held == nullptr || may_take_check(*held, part->id, context)) continue;
      return conflict_error(
          fmt::format("the check ID {} belongs to someone else's check on {}; choose another ID",
                      in_quotes(held->id.str()),
                      held->service.empty() ? "the node" : "service " + in_quotes(held->service.str())));
    }
  }
  return find_node_conflict(wanted, context);
}

}  // namespace consul_sync
