#include "sim/catalog_judge.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/violation.h"

namespace consul_sync::mocks {
namespace {

class CatalogJudge {
 public:
  using Json = Store::Json;

  explicit CatalogJudge(const CatalogFacts& facts) : facts_(facts) {}

  void judge_nodes(const Store& before, const Store& after) const {
    for (const auto& [key, node] : before.nodes()) {
      require(is_ours(node) || entry_of(after.nodes(), key) == node, key,
              "is someone else's node, and was changed");
    }
    require(!after.nodes().contains(Store::key_of("agent")), {"agent", ""}, "has an agent, and was written");
  }

  void judge_services(const Store& before, const Store& after) const {
    for (const auto& [key, service] : before.services()) {
      require(is_ours(service) || entry_of(after.services(), key) == service, key,
              "is someone else's service, and was changed");
      require(after.services().contains(key) || !must_stay(before, key), key, "is declared, and was removed");
    }
  }

  void judge_checks(const Store& before, const Store& after) const {
    for (const auto& [key, check] : before.checks()) {
      const bool has_service = after.services().contains(holder_of(key, check));
      // Maintenance mode goes with a service whose ID changes its case.
      const bool is_carried_over = key.second.starts_with("_service_maintenance:") &&
                                   after.checks().contains(key) &&
                                   after.checks().at(key)["Status"] == "critical" &&
                                   after.checks().at(key)["ServiceID"] != check["ServiceID"];
      require(
          is_our_check(check) || !has_service || is_carried_over || entry_of(after.checks(), key) == check,
          key, "is someone else's check or maintenance mode, and was changed");
    }
    for (const auto& [key, check] : after.checks()) {
      const auto old = entry_of(before.checks(), key);
      const auto holder = holder_of(key, check);
      const std::string status = check["Status"];
      // A placeholder keeps the status of a check that has moved.
      if (!is_our_check(check) || key.second.starts_with("_sync-") ||
          (!old.is_null() && old["Status"] == status))
        continue;
      const bool has_moved =
          old.is_null() || holder_of(key, old) != holder ||
          host_of(before, holder) != host_of(after, holder) ||
          entry_of(before.services(), holder)["Port"] != after.services().at(holder)["Port"];
      if (has_moved && status == "critical") continue;
      const bool was_probed = facts_.probed.contains(key) && facts_.probed.at(key).contains(status);
      require(was_probed || (old.is_null() && any_had(status)), key, "got a status that no probe had found");
    }
  }

  void judge_convergence(const Store& store, const std::string& status) const {
    for (const auto& [key, service] : store.services()) {
      require(!is_ours(service) || is_declared(key) || waits_for_successor(store, service), key,
              "is left over");
    }
    for (const auto& spec : facts_.declared) {
      if (is_blocked(store, spec)) continue;
      const auto key = Store::key_of(spec.node, spec.id);
      auto service = entry_of(store.services(), key);
      require(is_ours(service) && service["ID"] == spec.id && service["Port"] == spec.port &&
                  service["Tags"] == Json{std::to_string(spec.version)},
              key, "differs from its declaration");
      require(host_of(store, key) == external_address, key, "is offered at another address than is declared");
      auto node = entry_of(store.nodes(), Store::key_of(spec.node));
      require(!is_ours(node) || node["Address"] == external_address, key,
              "is on a node that differs from its declaration");
      std::vector<std::string> checks;
      for (const auto& [check_key, check] : store.checks()) {
        if (holder_of(check_key, check) != key || !is_our_check(check)) continue;
        checks.push_back(check["CheckID"]);
        require(check["Status"] == status, check_key, "has another status than its probe finds");
      }
      require(std::ranges::is_permutation(checks, spec.checks), key, "has other checks than are declared");
    }
  }

 private:
  static void require(bool holds, const Store::Key& key, const char* failure) {
    if (!holds) throw Violation{fmt::format("{}/{} {}", key.first, key.second, failure)};
  }

  static Json entry_of(const Store::Table& table, const Store::Key& key) {
    return table.contains(key) ? table.at(key) : Json{};
  }
  static Store::Key holder_of(const Store::Key& key, const Json& check) {
    return Store::key_of(key.first, check["ServiceID"]);
  }

  /// Returns the address that clients get for a service.
  static std::string host_of(const Store& store, const Store::Key& service) {
    const auto own = store.services().at(service).value("Address", "");
    return own.empty() ? store.nodes().at(Store::key_of(service.first)).value("Address", "") : own;
  }

  static bool is_our_check(const Json& check) {
    return check.value("Notes", "").ends_with("[consul-sync]") ||
           check.value("CheckID", "").starts_with("_sync-");
  }

  [[nodiscard]] bool is_ours(const Json& entry) const {
    return !entry.is_null() && entry["Meta"].contains("sync-owner") &&
           entry["Meta"]["sync-owner"] == facts_.owner;
  }

  [[nodiscard]] bool is_declared(const Store::Key& key) const {
    return std::ranges::any_of(
        facts_.declared, [&](const ExternalSpec& spec) { return Store::key_of(spec.node, spec.id) == key; });
  }

  /// A service whose ID has changed its case is a new one. It is the old one's successor only if it has the
  /// same address and port.
  [[nodiscard]] bool must_stay(const Store& store, const Store::Key& key) const {
    const auto& service = store.services().at(key);
    const bool has_declared_address = host_of(store, key) == external_address;
    return std::ranges::any_of(facts_.declared, [&](const ExternalSpec& spec) {
      return Store::key_of(spec.node, spec.id) == key &&
             (service["ID"] == spec.id || (has_declared_address && service["Port"] == spec.port));
    });
  }

  /// A new check may take the status of the one that it replaces.
  [[nodiscard]] bool any_had(const std::string& status) const {
    return std::ranges::any_of(facts_.probed,
                               [&](const auto& probed) { return probed.second.contains(status); });
  }

  [[nodiscard]] bool is_blocked(const Store& store, const ExternalSpec& spec) const {
    const auto held = entry_of(store.services(), Store::key_of(spec.node, spec.id));
    const auto is_taken = [&](const std::string& id) {
      const auto key = Store::key_of(spec.node, id);
      const auto check = entry_of(store.checks(), key);
      return !check.is_null() &&
             (!is_our_check(check) || !is_ours(entry_of(store.services(), holder_of(key, check))));
    };
    return spec.node == "agent" || (!held.is_null() && !is_ours(held)) ||
           std::ranges::any_of(spec.checks, is_taken);
  }

  [[nodiscard]] bool waits_for_successor(const Store& store, const Json& service) const {
    return std::ranges::any_of(facts_.declared, [&](const ExternalSpec& spec) {
      return service["Port"] == spec.port && is_blocked(store, spec);
    });
  }

  const CatalogFacts& facts_;
};

}  // namespace

void judge_transaction(const Store& before, const Store& after, const CatalogFacts& facts) {
  const CatalogJudge judge{facts};
  judge.judge_nodes(before, after);
  judge.judge_services(before, after);
  judge.judge_checks(before, after);
}

void judge_convergence(const Store& store, const CatalogFacts& facts, const std::string& status) {
  CatalogJudge{facts}.judge_convergence(store, status);
}

}  // namespace consul_sync::mocks
