#include "sim/convergence.h"

#include <algorithm>
#include <vector>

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
      const bool is_served = !is_process() && is_served_by_instance(node_.local, *held.service);
      if (is_evicted || is_served || awaits_successor(*held.service)) continue;
      require(has_stopped_in_maintenance(node_.local, id), id, "is left over");
      require(!can_be_reaped(id), id, "has stopped in maintenance mode, and can be reaped");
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
      if (other == id && !scope_.may_adopt(*held.service, &spec)) return true;
      // No scenario registers a service with a sidecar's name and port.
      if (other != id && other == sidecar &&
          !(scope_.adoption.unowned && scope_.may_adopt(*held.service, &spec)))
        return true;
    }
    return std::ranges::any_of(spec.checks, [&](const CheckSpec& check) {
      const auto* held = node_.local.find_check(check.id);
      if (held == nullptr) return false;
      const auto& holder = held->state.service;
      // Adopting a service takes over the checks that are declared for it.
      return is_ours(holder) ? made_by_operator(*held, node_) : holder != id;
    });
  }

  [[nodiscard]] bool can_be_reaped(const ServiceId& id) const {
    return std::ranges::any_of(node_.local.checks_of(id), [&](const CheckId& check) {
      return node_.local.find_check(check)->can_reap();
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

    for (const auto& role : spec.roles) {
      require((std::ranges::count(held->tags, tag_of_role(role.name)) > 0) ==
                  environment_.true_roles.contains(role.name),
              id, "has a role that differs from its probe");
    }

    const auto left = environment_.token_left_by_removal.find(id);
    const bool is_unnoticeable =
        left != environment_.token_left_by_removal.end() && left->second == stored.token;
    const bool has_deleted_token = environment_.is_deleted(stored.token);
    require(is_unnoticeable || !has_deleted_token, id, "is registered with a deleted token");
    // A case twin that waits for its successor shares the catalog's entry meanwhile. With a deleted token
    // that no list shows, the agent cannot update the catalog at all.
    const auto listed = catalog_entry(node_, id);
    require(has_deleted_token || (listed && (*listed == *held || has_case_twin(id))), id,
            "differs in the catalog");
    require(status_of(id).state == SyncState::synced, id, "is not reported as synced");
  }

  void check_checks(const ServiceId& id, const ServiceSpec& spec) const {
    auto expected = to_service(scope_.owner, spec).checks;
    const auto lease_id = lease_check_id(id);
    if (const auto length = lease_for(spec, claim_.lease); is_process() && length > Duration::zero()) {
      expected.push_back({.probe = TtlProbe{length}, .id = lease_id});
      const auto* lease = node_.local.find_check(lease_id);
      require(lease != nullptr && lease->state.health == Health::passing, id, "has no passing lease");
      // If the process is killed now, the service must go, unless that would end its maintenance mode.
      require(can_be_reaped(id) != in_maintenance(node_.local, id), id,
              in_maintenance(node_.local, id) ? "is in maintenance mode, and can be reaped"
                                              : "has a lease that does not reap it");
    }
    // A check that may be stale matches more than its own declaration, so the others choose first.
    const auto& all = node_.local.checks_of(id);
    std::vector<CheckId> in_order{all.begin(), all.end()};
    std::ranges::stable_partition(in_order, [&](const CheckId& check) {
      return !environment_.overwritten_unknowingly.contains(check);
    });
    for (const auto& check_id : in_order) {
      const auto& held = *node_.local.find_check(check_id);
      // A command leaves a process's lease in place.
      if (made_by_operator(held, node_) || is_maintenance(check_id) ||
          (!is_process() && check_id == lease_id))
        continue;
      const auto match =
          std::ranges::find_if(expected, [&](const Check& check) { return runs(held, check); });
      require(match != expected.end(), id, "has a check or a probe that is not declared");
      expected.erase(match);
    }
    require(expected.empty(), id, "lacks a check");
  }

  [[nodiscard]] bool runs(const HeldCheck& held, const Check& check) const {
    const bool is_that_check =
        check.id.empty() ? is_hashed(held.state.id) && (check.name.empty() || check.name == held.state.name)
                         : check.id == held.state.id;
    const bool may_be_stale = environment_.overwritten_unknowingly.contains(held.state.id);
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
    // If the ID is declared again, only that registration may replace the entry.
    const auto* again = checker.declarations().wanted(entry->id);
    if (entry->name == exempt_name || (again != nullptr && again->spec.name == exempt_name)) continue;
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

bool has_stopped_in_maintenance(const LocalState& local, const ServiceId& id) {
  const auto* stop = local.find_check(stop_check_id(id));
  return in_maintenance(local, id) && stop != nullptr && stop->state.health == Health::critical;
}

bool is_served_by_instance(const LocalState& local, const Service& held) {
  const auto* lease = local.find_check(lease_check_id(held.id));
  return !marks::value_of(held, marks::instance_key).empty() && lease != nullptr &&
         lease->state.health == Health::passing;
}

bool matches(const Service& held, const ServiceSpec& spec) {
  const auto version = held.meta.find("version");
  auto tags = held.tags;
  for (const auto& role : spec.roles) std::erase(tags, tag_of_role(role.name));
  return same_instance(held, spec) && held.enable_tag_override == spec.tag_override &&
         (spec.tag_override || tags == spec.tags) &&
         (version == held.meta.end() ? "" : version->second) == spec.version;
}

}  // namespace consul_sync::mocks
