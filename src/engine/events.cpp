#include "engine/events.h"

#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "model/describe.h"
#include "model/words.h"

namespace consul_sync::events {
namespace {

using Kind = Event::Kind;

std::string what_differed(const Update& update) {
  std::string fields;
  for (const auto& change : update.changes)
    fields.append(fields.empty() ? "" : ", ").append(printable(change.field));
  return fields.empty() ? "check or proxy settings" : fields;
}

std::string with_output(const CheckState& check) {
  constexpr std::size_t longest = 200;
  const auto line = std::string_view{check.output}.substr(0, check.output.find('\n')).substr(0, longest);
  return check.health == Health::passing || line.empty() ? "" : ": " + printable(line);
}

}  // namespace

Event about(const Entry& entry, Kind kind, std::string message, int repeats) {
  return {kind, entry.workload, entry.service.id, entry.service.name, std::move(message), repeats};
}

Event written(const Entry& entry, const Action& action) {
  const auto service = describe(entry.service);
  const auto* update = std::get_if<Update>(&action);
  if (entry.progress == Entry::Progress::drifted) {
    return about(entry, Kind::repaired,
                 fmt::format("repaired {}: {}", service,
                             update == nullptr ? "the agent had lost it"
                                               : what_differed(*update) + " had changed on the agent"));
  }
  if (update == nullptr)
    return about(entry, Kind::registered, fmt::format("registered {}: it is declared", service));
  if (update->declaration_changed || !update->changes.empty()) {
    return about(entry, Kind::updated,
                 fmt::format("updated {}: {} changed", service, what_differed(*update)));
  }
  return about(
      entry, Kind::updated,
      fmt::format("registered {} again: {}", service,
                  entry.failures.last() ? "the last write was in doubt" : "the catalog needs it afresh"));
}

Event found_whole(const Entry& entry) {
  return about(entry, Kind::registered,
               fmt::format("registered {}: the agent now lists it as declared", describe(entry.service)));
}

Event removed(const Entry& entry, const Service& registered, Outcome outcome) {
  if (outcome == Outcome::evicting) {
    return about(
        entry, Kind::evicted,
        fmt::format(
            "evicted {}: the agent cannot deregister this ID, so it is critical until Consul reaps it",
            describe(registered)));
  }
  return about(entry, Kind::removed,
               fmt::format("removed {}: {}", describe(registered),
                           entry.workload.empty() ? "it has our owner and is not declared"
                                                  : "it is no longer declared"));
}

Event maintenance_set(const Entry& entry, const MaintenanceWish& wish) {
  return about(
      entry, Kind::updated,
      fmt::format("updated {}: maintenance mode is {}", describe(entry.service), wish.reason ? "on" : "off"));
}

Event health_changed(const Entry& entry, const CheckState& check) {
  return about(entry, Kind::health_changed,
               fmt::format("check {} of {} is {}{}", in_quotes(check.name), describe(entry.service),
                           to_word(check.health), with_output(check)));
}

Event restart_requested(const Entry& entry, const RestartWatch::Verdict& verdict) {
  return about(entry, Kind::restart_requested,
               fmt::format("{} should restart: check {} has reached its limit of {} failures{}",
                           describe(entry.service), in_quotes(verdict.check.name), verdict.limit,
                           with_output(verdict.check)));
}

Error contested(const Entry& entry, const Owner& owner) {
  const auto service = describe(entry.service);
  const auto rival =
      fmt::format("another process with the same owner {} is fighting over it; give each its own owner",
                  in_quotes(owner.str()));
  if (entry.leaving) {
    return {Error::Kind::conflict,
            fmt::format("{} keeps coming back, so its removal backs off: {}", service, rival)};
  }
  if (entry.ever_listed) {
    return {Error::Kind::conflict,
            fmt::format("{} keeps being undone, so its repair backs off: {}", service, rival)};
  }
  return {Error::Kind::denied, fmt::format("the agent accepts {} and then does not list it, so writes back "
                                           "off: either the token needs the ACL rule {}, or {}",
                                           service, rules_for(entry.service), rival)};
}

}  // namespace consul_sync::events
