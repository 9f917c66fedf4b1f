#include "sim/convergence.h"

#include <algorithm>
#include <vector>

#include "agent/admission.h"
#include "model/ids.h"
#include "model/words.h"

namespace consul_sync::mocks {
namespace {

class Audit {
 public:
  Audit(const Host& host, const Node& node, const std::string& spared)
      : host_(host),
        intent_(host.intent()),
        node_(node),
        spared_(spared),
        statuses_(host.reconciler()->status()) {}

  void run() const {
    for (const auto& [id, wish] : intent_.wishes()) {
      if (wish.wanted && !wish.is_sidecar && wish.spec.name != spared_ && !is_spared(id))
        audit_wanted(id, wish.spec);
    }
    for (const auto& [id, held] : node_.local.services()) {
      if (is_spared(id)) continue;
      require(
          !intent_.owns(*held.service) || intent_.wanted(id) != nullptr || awaits_successor(*held.service),
          id, "is left over");
    }
  }

 private:
  void require(bool holds, const ServiceId& id, const char* complaint) const {
    if (holds) return;
    throw Broken{fmt::format("no convergence: {} of owner {} {}", in_quotes(id.str()),
                             printable(intent_.owner()), complaint)};
  }

  [[nodiscard]] const ServiceStatus* status_of(const ServiceId& id) const {
    const auto found = std::ranges::find(statuses_, id, &ServiceStatus::id);
    return found == statuses_.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool is_spared(const ServiceId& id) const {
    const auto* held = node_.local.find_service(id);
    return held != nullptr && held->name == spared_;
  }

  [[nodiscard]] bool is_foreign(const ServiceId& id) const {
    const auto* held = node_.local.find_service(id);
    return held == nullptr || !intent_.owns(*held);
  }

  /// Whether someone else holds the service's ID in any case, or the ID of its sidecar or of a check.
  [[nodiscard]] bool is_blocked(const ServiceId& id, const ServiceSpec& spec) const {
    const auto key = lowercase(id.str());
    const auto sidecar_key = spec.sidecar ? sidecar_id_of(key).str() : key;
    for (const auto& [other, held] : node_.local.services()) {
      const auto other_key = lowercase(other.str());
      if ((other_key == key || other_key == sidecar_key) && is_foreign(other)) return true;
    }
    return std::ranges::any_of(spec.checks, [&](const CheckSpec& check) {
      const auto* held = node_.local.find_check(check.id);
      return held != nullptr && (is_operators(*held, node_) || is_foreign(held->state.service));
    });
  }

  [[nodiscard]] bool has_case_twin(const ServiceId& id) const {
    return std::ranges::any_of(node_.local.services(), [&](const auto& other) {
      return other.first != id && lowercase(other.first.str()) == lowercase(id.str());
    });
  }

  [[nodiscard]] bool awaits_successor(const Service& leaving) const {
    const auto* parent = node_.local.find_service(parent_of_sidecar(leaving.id).value_or(leaving.id));
    return parent != nullptr && std::ranges::any_of(intent_.wishes(), [&](const auto& entry) {
             const auto& wish = entry.second;
             return wish.wanted && !wish.is_sidecar && is_same_instance(wish.spec, *parent) &&
                    is_foreign(entry.first);
           });
  }

  void audit_wanted(const ServiceId& id, const ServiceSpec& spec) const {
    const auto* status = status_of(id);
    require(status != nullptr, id, "has no status");
    if (is_blocked(id, spec)) {
      return require(status->error && status->error->kind == Error::Kind::conflict, id,
                     "is in an unreported conflict");
    }
    require(!is_foreign(id), id, "is not registered");
    const auto& held = *node_.local.find_service(id);
    const auto version = held.meta.find("version");
    require(is_same_instance(held, spec) && held.enable_tag_override == spec.tag_override &&
                (spec.tag_override || held.tags == spec.tags) &&
                (version == held.meta.end() ? "" : version->second) == spec.version,
            id, "differs from its declaration");
    require(!spec.sidecar || !is_foreign(sidecar_id_of(id)), id, "has no sidecar");
    audit_checks(id, spec);

    // A case twin that waits for its successor shares the catalog's entry meanwhile.
    const auto listed = node_.catalog.services().find(lowercase(id.str()));
    require(
        listed != node_.catalog.services().end() && (*listed->second.service == held || has_case_twin(id)),
        id, "differs in the catalog");
    require(status->state == SyncState::synced, id, "is not reported as synced");
  }

  void audit_checks(const ServiceId& id, const ServiceSpec& spec) const {
    auto expected = to_service(spec).checks;
    if (host_.lease() > Duration::zero()) {
      expected.push_back({.probe = TtlProbe{host_.lease()}, .id = lease_check_id(id)});
      const auto* lease = node_.local.find_check(expected.back().id);
      require(lease != nullptr && lease->state.health == Health::passing, id, "has no passing lease");
    }
    for (const auto& check_id : node_.local.checks_of(id)) {
      const auto& held = *node_.local.find_check(check_id);
      if (is_operators(held, node_) || is_maintenance(check_id)) continue;
      const auto match = std::ranges::find_if(expected, [&](const Check& check) {
        return (check.id.empty()
                    ? is_hashed(check_id) && (check.name.empty() || check.name == held.state.name)
                    : check.id == check_id) &&
               (held.runs_only(check) ||
                (host_.lost_track_of(id) && held.state.type == type_of(check.probe)));
      });
      require(match != expected.end(), id, "has a check or a probe that is not declared");
      expected.erase(match);
    }
    require(expected.empty(), id, "lacks a check");
  }

  const Host& host_;
  const Intent& intent_;
  const Node& node_;
  const std::string& spared_;
  std::vector<ServiceStatus> statuses_;
};

}  // namespace

void expect_converged(const Host& host, const Node& node, const std::string& spared) {
  Audit{host, node, spared}.run();
}

}  // namespace consul_sync::mocks
