#include "consul_sync/names.h"

#include "model/words.h"

namespace consul_sync {

std::string_view name_of(Event::Kind kind) {
  switch (kind) {
    case Event::Kind::registered:
      return "registered";
    case Event::Kind::updated:
      return "updated";
    case Event::Kind::repaired:
      return "repaired";
    case Event::Kind::removed:
      return "removed";
    case Event::Kind::evicted:
      return "evicted";
    case Event::Kind::failed:
      return "failed";
    case Event::Kind::contested:
      return "contested";
    case Event::Kind::health_changed:
      return "health_changed";
    case Event::Kind::restart_requested:
      return "restart_requested";
    case Event::Kind::agent_failed:
      return "agent_failed";
    case Event::Kind::agent_recovered:
      return "agent_recovered";
    case Event::Kind::watch_failed:
      return "watch_failed";
    case Event::Kind::watch_recovered:
      return "watch_recovered";
    case Event::Kind::role_changed:
      return "role_changed";
    case Event::Kind::writer_changed:
      return "writer_changed";
    case Event::Kind::warning:
      return "warning";
    case Event::Kind::drained:
      return "drained";
  }
  return {};
}

std::string_view name_of(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::invalid:
      return "invalid";
    case Error::Kind::conflict:
      return "conflict";
    case Error::Kind::unreachable:
      return "unreachable";
    case Error::Kind::no_answer:
      return "no_answer";
    case Error::Kind::garbled:
      return "garbled";
    case Error::Kind::redirected:
      return "redirected";
    case Error::Kind::rejected:
      return "rejected";
    case Error::Kind::denied:
      return "denied";
    case Error::Kind::not_found:
      return "not_found";
    case Error::Kind::throttled:
      return "throttled";
    case Error::Kind::agent_fault:
      return "agent_fault";
    case Error::Kind::timed_out:
      return "timed_out";
    case Error::Kind::cancelled:
      return "cancelled";
  }
  return {};
}

std::string_view name_of(Remedy remedy) {
  switch (remedy) {
    case Remedy::none:
      return "none";
    case Remedy::adopt:
      return "adopt";
    case Remedy::adopt_from:
      return "adopt_from";
    case Remedy::run_scripts:
      return "run_scripts";
    case Remedy::longer_lease:
      return "longer_lease";
    case Remedy::acl_rule:
      return "acl_rule";
    case Remedy::more_connections:
      return "more_connections";
  }
  return {};
}

std::string_view name_of(SyncState state) {
  switch (state) {
    case SyncState::pending:
      return "pending";
    case SyncState::synced:
      return "synced";
    case SyncState::failing:
      return "failing";
  }
  return {};
}

std::string_view name_of(Health health) { return to_word(health); }

}  // namespace consul_sync
