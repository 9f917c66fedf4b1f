#include "engine/events.h"

#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"
#include "model/describe.h"
#include "model/words.h"
#include "target/errors.h"

namespace consul_sync::events {
namespace {

using Kind = Event::Kind;

std::string what_differed(const Update& update) {
  std::string fields;
  for (const auto& change : update.changes)
    fields.append(fields.empty() ? "" : ", ").append(printable(change.field));
  return fields.empty() ? "check or proxy settings" : fields;
}

std::string reason_for_repair(const ServiceRecord& record, const Action& action, const Traits& target) {
  if (const auto* update = std::get_if<Update>(&action))
    return fmt::format("{} had changed {}", what_differed(*update), target.place);
  if (target.reaps && record.may_have_been_reaped()) return "it was reaped by Consul after being critical";
  return fmt::format("the {} had lost it", target.name);
}

std::string with_output(const CheckState& check) {
  return check.health == Health::passing ? "" : output_excerpt(check.output);
}

}  // namespace

Event about(const Registration& subject, Kind kind, std::string message) {
  return {.kind = kind,
          .workload = subject.workload,
          .service = subject.service.id,
          .service_name = subject.service.name,
          .message = std::move(message),
          .task = subject.service.task};
}

Event failure(const Registration& subject, Kind kind, const Error& error, int repeats) {
  auto event = about(subject, kind, error.message);
  event.repeats = repeats;
  event.remedy = error.remedy;
  return event;
}

Event written(const Registration& subject, const ServiceRecord& record, const Action& action,
              const Traits& target) {
  const auto service = describe(subject.service);
  const auto* update = std::get_if<Update>(&action);
  if (record.state() == ServiceRecord::State::drifted) {
    return about(subject, Kind::repaired,
                 fmt::format("repaired {}: {}", service, reason_for_repair(record, action, target)));
  }
  if (update == nullptr)
    return about(subject, Kind::registered, fmt::format("registered {}: it is declared", service));
  if (record.has_restarted()) {
    return about(subject, Kind::updated,
                 fmt::format("updated {}: it has restarted, so its checks must pass anew", service));
  }
  if (update->only_reaping_changes) {
    return about(subject, Kind::updated,
                 fmt::format("updated the lease of {}: it removes the service only outside maintenance mode",
                             service));
  }
  if (update->declaration_changed || !update->changes.empty()) {
    return about(subject, Kind::updated,
                 fmt::format("updated {}: {} changed", service, what_differed(*update)));
  }
  return about(subject, Kind::updated,
               fmt::format("registered {} again: {}", service,
                           record.failures().last()
                               ? "the last write may have been incomplete"
                               : "its token, its marks or its catalog entry may have been out of date"));
}

Event found_as_declared(const Registration& subject, const Traits& target) {
  return about(
      subject, Kind::registered,
      fmt::format("registered {}: the {} now lists it as declared", describe(subject.service), target.name));
}

Event removed(const Registration& subject, const Action& removal, Outcome outcome) {
  const auto& registered = service_of(removal);
  if (std::holds_alternative<Stop>(removal)) {
    return about(
        subject, Kind::updated,
        fmt::format("{} has stopped in maintenance mode, so it stays registered and out of traffic until "
                    "the mode ends",
                    describe(registered)));
  }
  if (outcome == Outcome::evicting) {
    return about(
        subject, Kind::evicted,
        fmt::format(
            "evicted {}: the agent cannot deregister this ID, so it is critical until Consul reaps it",
            describe(registered)));
  }
  return about(subject, Kind::removed,
               fmt::format("removed {}: {}", describe(registered),
                           subject.workload.empty() ? "it has our owner and is not declared"
                                                    : "it is no longer declared"));
}

Event drained(const WorkloadId& workload) {
  return {
      .kind = Kind::drained,
      .workload = workload,
      .message = fmt::format("drained workload {}: its services get no traffic", in_quotes(workload.str()))};
}

Event not_restored(const Service& undeclared, std::size_t others) {
  return {.kind = Kind::warning,
          .message = fmt::format(
              "nothing declares {}{} of this owner, but nothing is removed until all inputs have "
              "loaded; a program that embeds consul-sync says so by calling restored",
              describe(undeclared), others > 0 ? fmt::format(" and {} more services", others) : "")};
}

Event maintenance_changed(const Registration& subject, const MaintenanceChange& change) {
  return about(subject, Kind::updated,
               fmt::format("updated {}: maintenance mode is {}", describe(subject.service),
                           change.reason ? "on" : "off"));
}

Event health_changed(const Registration& subject, const CheckState& check) {
  auto event = about(subject, Kind::health_changed,
                     fmt::format("check {} of {} is {}{}", describe(check), describe(subject.service),
                                 to_word(check.health), with_output(check)));
  event.check = check;
  return event;
}

Event role_changed(const Registration& subject, const RoleTracker::Change& change) {
  using enum RoleTracker::Change::Kind;
  const auto role = fmt::format("role {} of {}", in_quotes(change.role), describe(subject.service));
  if (change.kind == flapping) {
    const auto message = fmt::format("{} is flapping, so its next grant waits {}; a withdrawal never waits",
                                     role, format_duration(change.delay));
    return failure(subject, Kind::failed, {.message = message}, change.repeats);
  }
  const auto* state = change.kind == granted     ? "granted"
                      : change.kind == withdrawn ? "withdrawn"
                                                 : "not held";
  return about(subject, Kind::role_changed,
               fmt::format("{} is {}{}{}", role, state, change.output.empty() ? "" : ": ", change.output));
}

Event lease_withheld(const Registration& subject, const std::string& reason) {
  return about(
      subject, Kind::failed,
      fmt::format("the lease of {} is not being renewed, because {}", describe(subject.service), reason));
}

Event leases_withheld(const std::string& reason) {
  return {.kind = Kind::failed, .message = "leases are not being renewed, because " + reason};
}

Event lease_renewed_late(Duration lease, Duration gap, int repeats) {
  const auto whole_seconds = [](Duration time) {
    return format_duration(std::chrono::ceil<std::chrono::seconds>(time));
  };
  return {.kind = Kind::failed,
          .message =
              fmt::format("a lease of {} was renewed only after {}, so healthy services may have turned "
                          "critical: the agent or this host is too slow for it, and a lease of {} would do",
                          format_duration(lease), whole_seconds(gap), whole_seconds(2 * gap)),
          .repeats = repeats,
          .remedy = Remedy::longer_lease};
}

Event restart_requested(const Registration& subject, const RestartWatch::Restart& restart) {
  auto event = about(subject, Kind::restart_requested,
                     fmt::format("{} should restart: check {} has reached its limit of {} failures{}",
                                 describe(subject.service), describe(restart.check), restart.limit,
                                 with_output(restart.check)));
  event.check = restart.check;
  return event;
}

Event check_disputed(const Registration& subject, const DisputedCheck& dispute, const std::string& output) {
  return about(
      subject, Kind::warning,
      fmt::format("the writer and the standby disagree on the check {} of {}, which therefore does not "
                  "turn critical; only the {} fails it{}",
                  in_quotes(dispute.check.str()), describe(subject.service),
                  dispute.writer_fails ? "writer" : "standby", output_excerpt(output)));
}

Event inputs_differ(const std::set<ServiceId>& services) {
  const auto others = services.size() > 1 ? fmt::format(" and {} more", services.size() - 1) : "";
  return {
      .kind = Kind::warning,
      .message = fmt::format("this process's inputs differ from the writer's, in the service {}{}. After a "
                             "takeover it leaves each such service as it is; give both the same inputs",
                             in_quotes(services.begin()->str()), others)};
}

Error held_back(const Registration& subject) {
  return {Error::Kind::conflict,
          fmt::format("{} stays as the last writer left it, because that process had other inputs. To apply "
                      "this one's, change them or have them read again (SIGHUP)",
                      describe(subject.service))};
}

Error flapping(const Registration& subject, const ServiceRecord& record, const Owner& owner,
               const Traits& target) {
  const auto service = describe(subject.service);
  const auto other_process =
      fmt::format("another process with the same owner {} is fighting over it; give each its own owner",
                  in_quotes(owner.str()));
  if (record.is_leaving()) {
    return {Error::Kind::conflict,
            fmt::format("{} keeps coming back, so its removal backs off: {}", service, other_process)};
  }
  if (record.was_ever_confirmed()) {
    return {Error::Kind::conflict,
            fmt::format("{} keeps being undone, so its repair backs off: {}", service, other_process)};
  }
  return {Error::Kind::denied, fmt::format("the {} accepts {} and then does not list it, so writes back "
                                           "off: either the token needs the ACL rule {}, or {}",
                                           target.name, service, rules_for(subject.service), other_process)};
}

}  // namespace consul_sync::events
