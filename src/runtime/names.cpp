#include "consul_sync/names.h"

#include <array>
#include <cstddef>

#include "model/words.h"

namespace consul_sync {
namespace {

/// The names are in the order of the enumeration, which ends with `last`.
template <auto last, class... Names>
std::string_view name_among(decltype(last) value, const Names*... names) {
  static_assert(sizeof...(names) == static_cast<std::size_t>(last) + 1);
  return std::array{names...}.at(static_cast<std::size_t>(value));
}

}  // namespace

std::string_view name_of(Event::Kind kind) {
  return name_among<Event::Kind::drained>(
      kind, "registered", "updated", "repaired", "removed", "evicted", "failed", "contested",
      "health_changed", "restart_requested", "agent_failed", "agent_recovered", "watch_failed",
      "watch_recovered", "role_changed", "writer_changed", "warning", "drained");
}

std::string_view name_of(Error::Kind kind) {
  return name_among<Error::Kind::cancelled>(kind, "invalid", "conflict", "unreachable", "no_answer",
                                            "garbled", "redirected", "rejected", "denied", "not_found",
                                            "throttled", "agent_fault", "timed_out", "cancelled");
}

std::string_view name_of(Remedy remedy) {
  return name_among<Remedy::more_connections>(remedy, "none", "adopt", "adopt_from", "run_scripts",
                                              "longer_lease", "acl_rule", "more_connections");
}

std::string_view name_of(SyncState state) {
  return name_among<SyncState::failing>(state, "pending", "synced", "failing");
}

std::string_view name_of(Health health) { return to_word(health); }

}  // namespace consul_sync
