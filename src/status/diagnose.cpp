#include "status/diagnose.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <tuple>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "base/text.h"
#include "model/describe.h"
#include "model/external.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/roles.h"
#include "plan/daemon_additions.h"
#include "plan/maintenance.h"
#include "plan/next_step.h"
#include "status/probing.h"

namespace consul_sync::status {
namespace {

std::vector<RoleFinding> roles_of(const Service& registered, const Observed& agent) {
  std::vector<RoleFinding> roles;
  for (const auto& [name, held] : marked_roles(registered)) {
    const auto* lease = agent.find_check(lease_check_id(registered.id));
    roles.push_back({name, held, lease != nullptr ? role_result_in(lease->output, name) : ""});
  }
  return roles;
}

class Diagnosis {
 public:
  Diagnosis(const Query& query, const Snapshot& snapshot) : query_(query), snapshot_(snapshot) {}

  void add_registered_services() {
    const auto& agent = snapshot_.agent;
    for (const auto& [id, service] : agent.services()) {
      const auto owner = marks::owner_of(service);
      if (query_.owner && !is_held_by(service, query_.owner)) {
        if (owner) other_owner_of_name_.emplace(service.name, *owner);
        continue;
      }
      if (!owner && query_.names.empty()) continue;
      Finding finding{.owner = owner.value_or(Owner{}),
                      .service = service,
                      .health = health_of(service, agent),
                      .causes = causes_for(service, agent, snapshot_.catalog),
                      .warnings = warnings_for(service, agent),
                      .roles = roles_of(service, agent),
                      .prober = prober_of(service, agent)};
      add_writers_part(finding, snapshot_);
      if (query_.desired == nullptr) {
        finding.awaited =
            !parent_of_sidecar(id) && !is_being_evicted(id, agent) && !has_stopped_in_maintenance(id, agent);
      } else if (find_holder(*query_.desired, id) == nullptr) {
        if (query_.others == Query::Others::omitted) continue;
        if (query_.others == Query::Others::undeclared) finding.mismatch = Undeclared{};
      } else {
        finding.awaited = query_.desired->contains(id);
      }
      registered_.emplace(id, std::move(finding));
    }
  }

  void compare_with(Desired desired) {
    const Ownership ownership{*query_.owner};
    keep_daemon_additions(desired, query_.workloads, snapshot_.agent, ownership);
    // The planner needs these two only for removals and for carrying health over, which status ignores.
    const EndpointIndex no_endpoints;
    const Observed no_lost_services;
    const PlanContext context{desired, no_endpoints, snapshot_.agent, no_lost_services, ownership};
    for (const auto& [id, registration] : desired) {
      const auto step = next_step(id, context);
      if (const auto* action = std::get_if<Action>(&step)) add_planned(*action);
      if (const auto found = registered_.find(id);
          found != registered_.end() && found->second.roles.empty()) {
        for (const auto& role : registration.service.roles) {
          found->second.roles.push_back(
              {role.name, false, "there is none, because no running consul-sync probes it"});
        }
      }
    }
  }

  void add_left_out() {
    for (const auto& [name, cause, container] : query_.left_out) {
      Service service{.name = name};
      if (!container.empty()) service.meta[marks::input_key] = container;
      add_absent(service, cause);
    }
  }

  Findings take() && {
    auto findings = std::move(absent_);
    for (auto& [id, finding] : registered_) findings.push_back(std::move(finding));
    std::erase_if(findings, [&](const Finding& finding) { return !is_asked_for(finding); });
    std::ranges::sort(findings, {}, [](const Finding& finding) {
      return std::tie(finding.owner, finding.service.name, finding.service.id);
    });
    return findings;
  }

 private:
  /// A bad input is always shown, because it may be what declares a named service.
  [[nodiscard]] bool is_asked_for(const Finding& finding) const {
    const auto is_its_name = [&](const std::string& name) { return is_called(finding.service, name); };
    return query_.names.empty() || std::ranges::any_of(query_.names, is_its_name) || finding.is_bad_input();
  }

  /// Turns the action that `apply` would take for a service into a cause or a mismatch.
  void add_planned(const Action& action) {
    const auto& service = service_of(action);
    const auto found = registered_.find(service.id);
    if (const auto* conflict = std::get_if<Conflict>(&action)) {
      if (found != registered_.end()) {
        found->second.mismatch = UpdateBlocked{conflict->reason};
      } else {
        add_absent(service, {.kind = Cause::Kind::conflict,
                             .message = "in conflict: " + conflict->reason.message,
                             .remedy = conflict->reason.remedy});
      }
    } else if (found == registered_.end()) {
      add_absent(service, not_registered(service));
    } else if (const auto* update = std::get_if<Update>(&action);
               update != nullptr && query_.compare_fields) {
      note_changes(*update, found->second);
    }
  }

  void add_absent(const Service& service, const Cause& cause) {
    absent_.push_back({.owner = query_.owner.value_or(Owner{}),
                       .service = service,
                       .causes = {cause},
                       .awaited = cause.kind != Cause::Kind::filtered && cause.kind != Cause::Kind::no_port});
  }

  [[nodiscard]] Cause not_registered(const Service& service) const {
    if (const auto other = other_owner_of_name_.find(service.name); other != other_owner_of_name_.end()) {
      return {.kind = Cause::Kind::not_registered,
              .message = fmt::format("not registered by this owner, though {} has a service of this name",
                                     in_quotes(other->second.str())),
              .other_owner = other->second};
    }
    // Before 1.11, Consul does not say when ACLs hide services. An empty list is then the only sign.
    const bool may_be_hidden = snapshot_.agent.hidden_by_acls() || snapshot_.agent.services().empty();
    return {Cause::Kind::not_registered,
            may_be_hidden ? "not registered, or hidden from this token" : "not registered"};
  }

  static void note_changes(const Update& update, Finding& finding) {
    if (update.changes.empty() && !update.declaration_changed) return;
    Outdated outdated;
    for (const auto& change : update.changes) outdated.fields.push_back(change.field);
    finding.mismatch = std::move(outdated);
  }

  const Query& query_;
  const Snapshot& snapshot_;
  std::map<ServiceId, Finding> registered_;
  Findings absent_;
  std::map<std::string, Owner> other_owner_of_name_;
};

}  // namespace

bool Finding::is_bad_input() const {
  return std::ranges::count(causes, Cause::Kind::bad_input, &Cause::kind) > 0;
}

Finding::State Finding::state() const {
  if (causes.empty()) return State::serving;
  const auto is_doubt = [](const Cause& cause) {
    return cause.kind == Cause::Kind::catalog_unreadable || cause.kind == Cause::Kind::unprobed;
  };
  return std::ranges::all_of(causes, is_doubt) ? State::unconfirmed : State::not_serving;
}

Findings diagnose(const Query& query, const Snapshot& snapshot) {
  Diagnosis diagnosis{query, snapshot};
  diagnosis.add_registered_services();
  if (query.desired != nullptr) diagnosis.compare_with(*query.desired);
  diagnosis.add_left_out();
  return std::move(diagnosis).take();
}

bool has_name_or_id(const Service& service, const std::string& name) {
  return service.name == name || service.id.str() == name || external::stored_id_of(service).str() == name;
}

bool is_called(const Service& service, const std::string& name) {
  return has_name_or_id(service, name) || (!name.empty() && container_of(service) == name);
}

std::string_view to_word(Finding::State state) {
  constexpr std::array words{"serving", "unconfirmed", "not_serving"};
  return words.at(static_cast<std::size_t>(state));
}

}  // namespace consul_sync::status
