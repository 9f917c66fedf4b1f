#include "sim/convergence.h"

#include <algorithm>

#include "agent/admission.h"
#include "model/ids.h"
#include "model/words.h"

namespace consul_sync::mocks {
namespace {

class ConvergenceCheck {
 public:
  ConvergenceCheck(const Claim& claim, const Environment& environment)
      : claim_(claim), scope_(claim.checker.scope()), environment_(environment), node_(environment.node()) {}

  void run() const {
    for (const auto& [id, declared] : claim_.declarations.services()) {
      if (declared.wanted && !declared.is_sidecar && declared.spec.name != claim_.exempt_name &&
          !is_exempt(id)) {
        check_wanted(id, declared.spec);
      }
    }
    for (const auto& [id, held] : node_.local.services()) {
      if (is_exempt(id) || !scope_.owns(*held.service) || claim_.declarations.wanted(id) != nullptr) continue;
      // A command does not wait for Consul to reap what it has evicted.
      const bool is_evicted = !is_process() && node_.local.find_check(eviction_check_id(id)) != nullptr;
      require(is_evicted || awaits_successor(*held.service), id, "is left over");
    }
  }

 private:
  [[nodiscard]] bool is_process() const { return claim_.statuses != nullptr; }

  void require(bool holds, const ServiceId& id, const char* complaint) const {
    if (holds) return;
    throw Violation{fmt::format("{}: {} of owner {} {}",
                                is_process() ? "no convergence" : "a command succeeded, but",
                                in_quotes(id.str()), printable(scope_.owner), complaint)};
  }

  [[nodiscard]] const ServiceStatus& status_of(const ServiceId& id) const {
    const auto found = std::ranges::find(*claim_.statuses, id, &ServiceStatus::id);
    require(found != claim_.statuses->end(), id, "has no status");
    return *found;
  }

  [[nodiscard]] bool is_exempt(const ServiceId& id) const {
    const auto* held = node_.local.find_service(id);
    return held != nullptr && held->name == claim_.exempt_name;
  }

  [[nodiscard]] bool is_ours(const ServiceId& id) const {
    const auto* held = node_.local.find_service(id);
    return held != nullptr && scope_.owns(*held);
  }

  /// Whether someone else holds the service's ID in any case, or the ID of its sidecar or of a check.
  [[nodiscard]] bool is_blocked(const ServiceId& id, const ServiceSpec& spec) const {
    const auto sidecar = spec.sidecar ? sidecar_id_of(id) : id;
    for (const auto& [other, held] : node_.local.services()) {
      if (scope_.owns(*held.service)) continue;
      if (are_case_twins(other, id) || are_case_twins(other, sidecar)) return true;
      if ((other == id || other == sidecar) && !scope_.may_adopt(*held.service)) return true;
    }
    return std::ranges::any_of(spec.checks, [&](const CheckSpec& check) {
      const auto* held = node_.local.find_check(check.id);
      if (held == nullptr) return false;
      const auto& holder = held->state.service;
      // Adopting a service takes over the checks that are declared for it.
      return is_ours(holder) ? made_by_operator(*held, node_) : holder != id;
    });
  }

  [[nodiscard]] bool has_case_twin(const ServiceId& id) const {
    return std::ranges::any_of(node_.local.services(),
                               [&](const auto& other) { return are_case_twins(other.first, id); });
  }

  [[nodiscard]] bool awaits_successor(const Service& leaving) const {
    const auto* parent = node_.local.find_service(parent_of_sidecar(leaving.id).value_or(leaving.id));
    return parent != nullptr && std::ranges::any_of(claim_.declarations.services(), [&](const auto& entry) {
             const auto& [id, declared] = entry;
             return declared.wanted && !declared.is_sidecar && same_instance(declared.spec, *parent) &&
                    !is_ours(id);
           });
  }

  void check_wanted(const ServiceId& id, const ServiceSpec& spec) const {
    if (is_blocked(id, spec)) {
      const auto error = is_process() ? status_of(id).error : std::nullopt;
      return require(error && error->kind == Error::Kind::conflict, id, "is in an unreported conflict");
    }
    require(is_ours(id), id, "is not registered");
    const auto& stored = node_.local.services().at(id);
    const auto& held = stored.service;
    require(scope_.has_marked(*held), id, "still has its former owner");
    require(matches(*held, spec), id, "differs from its declaration");
    require(!spec.sidecar || is_ours(sidecar_id_of(id)), id, "has no sidecar");
    check_checks(id, spec);
    if (!is_process()) return;

    const auto left = environment_.token_left_by_removal.find(id);
    const bool is_unnoticeable =
        left != environment_.token_left_by_removal.end() && left->second == stored.token;
    require(is_unnoticeable || !environment_.is_deleted(stored.token), id,
            "is registered with a deleted token");
    // A case twin that waits for its successor shares the catalog's entry meanwhile.
    const auto listed = catalog_entry(node_, id);
    require(listed && (*listed == *held || has_case_twin(id)), id, "differs in the catalog");
    require(status_of(id).state == SyncState::synced, id, "is not reported as synced");
  }

  void check_checks(const ServiceId& id, const ServiceSpec& spec) const {
    auto expected = to_service(scope_.owner, spec).checks;
    const auto lease_id = lease_check_id(id);
    if (claim_.lease > Duration::zero()) {
      expected.push_back({.probe = TtlProbe{claim_.lease}, .id = lease_id});
      const auto* lease = node_.local.find_check(lease_id);
      require(lease != nullptr && lease->state.health == Health::passing, id, "has no passing lease");
    }
    for (const auto& check_id : node_.local.checks_of(id)) {
      const auto& held = *node_.local.find_check(check_id);
      // A command leaves a process's lease in place.
      if (made_by_operator(held, node_) || is_maintenance(check_id) ||
          (!is_process() && check_id == lease_id))
        continue;
      const auto match =
          std::ranges::find_if(expected, [&](const Check& check) { return runs(held, check, id); });
      require(match != expected.end(), id, "has a check or a probe that is not declared");
      expected.erase(match);
    }
    require(expected.empty(), id, "lacks a check");
  }

  [[nodiscard]] bool runs(const HeldCheck& held, const Check& check, const ServiceId& service) const {
    const bool is_that_check =
        check.id.empty() ? is_hashed(held.state.id) && (check.name.empty() || check.name == held.state.name)
                         : check.id == held.state.id;
    // The process that half wrote a service must write it again. No later one can tell that it is needed.
    const auto half_written = environment_.half_written.find(service);
    const bool may_be_stale = (half_written != environment_.half_written.end() &&
                               half_written->second.writer != claim_.checker.started_at()) ||
                              environment_.retyped_unknowingly.contains(held.state.id);
    return is_that_check &&
           (held.runs_only(check) || (may_be_stale && held.state.type == type_of(check.probe)));
  }

  const Claim& claim_;
  const OwnerScope& scope_;
  const Environment& environment_;
  const Node& node_;
};

}  // namespace

void expect_converged(const Claim& claim, const Environment& environment) {
  ConvergenceCheck{claim, environment}.run();
  expect_removals_in_catalog(claim.checker, environment, claim.exempt_name);
}

void expect_removals_in_catalog(const InvariantChecker& checker, const Environment& environment,
                                const std::string& exempt_name) {
  const auto& node = environment.node();
  for (const auto& entry : checker.removed_entries()) {
    if (entry->name == exempt_name) continue;
    if (catalog_entry(node, entry->id) != entry || node.local.find_service(entry->id) != nullptr) continue;
    throw Violation{fmt::format("owner {} removed {}, but left it in the catalog",
                                printable(checker.scope().owner), in_quotes(entry->id.str()))};
  }
}

bool is_displaced_twin(const ServiceId& id, const InvariantChecker& checker, const Environment& environment) {
  const auto& node = environment.node();
  const auto* held = node.local.find_service(id);
  if (held == nullptr || catalog_entry(node, id) || node.servers != FakeAgent::Servers::in_step) return false;
  // Without its checks, which the catalog gets back later, a critical service would look healthy.
  return checker.is_declared_and_ours(*held) || node.local.health_of(id) != Health::critical;
}

bool matches(const Service& held, const ServiceSpec& spec) {
  const auto version = held.meta.find("version");
  return same_instance(held, spec) && held.enable_tag_override == spec.tag_override &&
         (spec.tag_override || held.tags == spec.tags) &&
         (version == held.meta.end() ? "" : version->second) == spec.version;
}

}  // namespace consul_sync::mocks
