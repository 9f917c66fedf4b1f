#include "cli/diagnose.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <tuple>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/causes.h"
#include "model/ids.h"
#include "model/marks.h"
#include "plan/plan.h"

namespace consul_sync::cli {
namespace {

class Diagnosis {
 public:
  Diagnosis(const Question& question, const Observed& agent) : question_(question), agent_(agent) {}

  void add_registered(const Result<Observed>& catalog) {
    for (const auto& [id, service] : agent_.services()) {
      const auto owner = marks::owner_of(service);
      if (!owner) continue;
      if (question_.owner && owner != question_.owner) {
        other_owner_of_name_.emplace(service.name, *owner);
        continue;
      }
      Finding finding{.owner = *owner,
                      .service = service,
                      .health = health_of(service, agent_),
                      .causes = causes_for(service, agent_, catalog)};
      if (question_.declared == nullptr) {
        finding.awaited = !parent_of_sidecar(id) && agent_.find_check(eviction_check_id(id)) == nullptr;
      } else if (find_holder(question_.declared->desired, id) == nullptr) {
        finding.remarks.emplace_back("no input declares it, so apply would remove it");
      } else {
        finding.awaited = question_.declared->desired.contains(id);
      }
      registered_.emplace(id, std::move(finding));
    }
  }

  void add_declared(const Declared& declared) {
    const auto needed = plan(declared.desired, agent_, {.ownership = {declared.owner}, .prune = false});
    for (const auto& action : needed.actions) {
      const auto& service = service_of(action);
      const auto found = registered_.find(service.id);
      if (const auto* conflict = std::get_if<Conflict>(&action)) {
        if (found != registered_.end()) {
          found->second.remarks.push_back("it cannot be updated: " + conflict->reason);
        } else {
          add_absent(service, {Cause::Kind::conflict, "in conflict: " + conflict->reason});
        }
      } else if (found == registered_.end()) {
        add_absent(service, {Cause::Kind::not_registered, why_absent(service)});
      } else if (const auto* update = std::get_if<Update>(&action);
                 update != nullptr && question_.compare_fields) {
        remark_on_changes(*update, found->second);
      }
    }
    for (const auto& group : declared.filtered) {
      for (const auto& name : group.services)
        add_absent({.name = name}, {Cause::Kind::filtered, group.message});
    }
  }

  Findings take() && {
    auto findings = std::move(absent_);
    for (auto& [id, finding] : registered_) findings.push_back(std::move(finding));
    std::ranges::sort(findings, {}, [](const Finding& finding) {
      return std::tie(finding.owner, finding.service.name, finding.service.id);
    });
    return findings;
  }

 private:
  void add_absent(const Service& service, const Cause& cause) {
    absent_.push_back({.owner = question_.declared->owner,
                       .service = service,
                       .causes = {cause},
                       .awaited = cause.kind != Cause::Kind::filtered});
  }

  [[nodiscard]] std::string why_absent(const Service& service) const {
    if (const auto other = other_owner_of_name_.find(service.name); other != other_owner_of_name_.end()) {
      return fmt::format(
          "not registered by this owner, though {} has a service of this name; to see it, give that "
          "as --owner",
          in_quotes(other->second.str()));
    }
    // With ACLs, the agent leaves out what a token may not read, and says nothing.
    return fmt::format("not registered{}; `consul-sync apply` registers it",
                       agent_.services().empty() ? ", or hidden from this token" : "");
  }

  void remark_on_changes(const Update& update, Finding& finding) const {
    // A running syncer adds its lease to the declared checks.
    const bool leased = agent_.find_check(lease_check_id(finding.service.id)) != nullptr;
    std::vector<std::string> fields;
    for (const auto& change : update.changes) {
      if (!leased || !change.field.ends_with("checks")) fields.push_back(printable(change.field));
    }
    if (fields.empty() && !leased) fields.emplace_back("the settings of a check or proxy");
    if (fields.empty()) return;
    finding.remarks.push_back(fmt::format("it differs from the input in {}; `consul-sync plan` shows how",
                                          fmt::join(fields, ", ")));
  }

  const Question& question_;
  const Observed& agent_;
  std::map<ServiceId, Finding> registered_;
  Findings absent_;
  std::map<std::string, Owner> other_owner_of_name_;
};

}  // namespace

Finding::Verdict Finding::verdict() const {
  if (causes.empty()) return Verdict::serving;
  // It comes last, so it is first only when it is alone.
  return causes.front().kind == Cause::Kind::catalog_unreadable ? Verdict::unconfirmed : Verdict::not_serving;
}

Findings diagnose(const Question& question, const Observed& agent, const Result<Observed>& catalog) {
  Diagnosis diagnosis{question, agent};
  diagnosis.add_registered(catalog);
  if (question.declared != nullptr) diagnosis.add_declared(*question.declared);
  return std::move(diagnosis).take();
}

std::string_view to_word(Cause::Kind kind) {
  constexpr std::array words{"filtered",       "not_registered", "conflict",
                             "evicting",       "maintenance",    "node_maintenance",
                             "lease_lapsed",   "check_failing",  "node_check_failing",
                             "not_in_catalog", "catalog_behind", "catalog_unreadable"};
  return words.at(static_cast<std::size_t>(kind));
}

std::string_view to_word(Finding::Verdict verdict) {
  constexpr std::array words{"serving", "unconfirmed", "not_serving"};
  return words.at(static_cast<std::size_t>(verdict));
}

}  // namespace consul_sync::cli
