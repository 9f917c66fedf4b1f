#include "config/container/services.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "config/container/port_service.h"
#include "config/container/size_limit.h"
#include "config/container/tags.h"
#include "model/describe.h"
#include "model/ids.h"
#include "model/validate.h"

namespace consul_sync::container {
namespace {

/// The model's message about an ID would print a variable's value, so that one is worded here.
tl::unexpected<hcl::Diagnostic> explain(const Violation& violation, const Keys& keys,
                                        const Container& container) {
  const auto* id = violation.field == Violation::Field::id ? find_set(keys, "id") : nullptr;
  if (id == nullptr) return tl::unexpected{hcl::error(container.range, violation.message)};
  return bad_key(
      *id->setting,
      "is not a usable ID: each port needs its own, as in SERVICE_80_ID, and an ID cannot hold //, "
      "a . or .. segment or an unprintable character, or start with / or a reserved prefix");
}

/// Decides which of a container's ports become services, and under which names.
class ContainerReader {
 public:
  ContainerReader(const Container& container, const Container* network_holder, const Settings& settings)
      : container_(container),
        holder_(network_holder),
        settings_(settings),
        keys_(read_keys(container, settings)),
        label_tags_(tags_from_labels(container, settings)),
        finder_(container, network_holder != nullptr ? *network_holder : container, settings) {}

  ContainerServices read() && {
    if (const auto done = is_one_off(container_) ? hcl::Outcome<void>{} : read_services(); !done) {
      found_.add(done.error());
      made_ = {.workload = empty_workload_of(container_.name)};
    }
    for (auto diagnostic : found_.all()) {
      diagnostic.message = about_container(diagnostic.message);
      made_.diagnostics.add(std::move(diagnostic));
    }
    if (has_ttl_check() && !made_.workload.services.empty()) {
      const auto& result = *container_.healthcheck;
      made_.healthcheck = {made_.workload.id, healthcheck_name, result.health, result.output};
    }
    return std::move(made_);
  }

  [[nodiscard]] std::optional<std::string> expected_service() const {
    const bool offers_ports =
        container_.asks_to_publish || (finder_.reaches_exposed_ports() && !container_.exposed.empty());
    if (is_one_off(container_) || is_ignored() || (!asks_for_service() && !offers_ports)) return {};
    if (settings_.only_named && first_name() == nullptr) return {};
    return likely_name();
  }

 private:
  /// The ports that become the services of one workload, with their keys.
  using WantedPorts = std::vector<std::pair<Port, Keys>>;

  hcl::Outcome<void> read_services() {
    const auto holder_name = container_.network_holder();
    if (holder_name && holder_ == nullptr && expected_service()) {
      return tl::unexpected{hcl::error(
          container_.range,
          fmt::format("it uses the network of container {}, which was not found", hcl::cite(*holder_name)))};
    }
    chosen_port_ = found_.take(finder_.chosen_port()).value_or(std::nullopt);
    auto endpoints = finder_.endpoints(chosen_port_);
    if (!endpoints) return tl::unexpected{std::move(endpoints.error())};
    endpoints_ = std::move(*endpoints);
    own_endpoints_ = static_cast<std::size_t>(std::ranges::count_if(
        endpoints_, [](const auto& entry) { return entry.second.place != Endpoint::Place::mesh; }));

    SizeLimit limit;
    limit.add_search(keys_, endpoints_.size());
    WantedPorts own;
    WantedPorts through_mesh;
    for (const auto& [port, endpoint] : endpoints_) {
      if (limit.is_exceeded()) break;
      auto keys = keys_for(keys_, port);
      if (!is_wanted(port, keys)) continue;
      limit.add_service(keys, label_tags_);
      if (!can_serve(port, keys)) continue;
      (endpoint.place == Endpoint::Place::mesh ? through_mesh : own).emplace_back(port, std::move(keys));
    }
    if (limit.is_exceeded()) return SizeLimit::error(container_);
    explain_missing_services(own.empty() && through_mesh.empty());

    if (const auto service = swarm_service_of(container_)) {
      made_.mesh.id = "swarm:" + *service;  // Hashed IDs are made from this, so it may never change.
      made_.mesh.source = printable(*service);
    }
    return add_services(own, made_.workload).and_then([&] { return add_services(through_mesh, made_.mesh); });
  }

  hcl::Outcome<void> add_services(const WantedPorts& wanted, Workload& workload) {
    for (const auto& [port, keys] : wanted) {
      auto service = read_service(keys, {container_, port, endpoints_, needs_check(port)}, label_tags_,
                                  settings_, found_);
      if (!service) return tl::unexpected{std::move(service.error())};
      service->name = name_of(port, keys);
      if (find_set(keys, "name") == nullptr) note_default_name(service->name);
      if (has_ttl_check() && !is_through_mesh(port))
        service->checks.push_back({.name = healthcheck_name, .probe = TtlProbe{healthcheck_ttl}});
      workload.services.push_back(std::move(*service));
    }
    if (wanted.empty()) return {};
    if (has_stale_healthcheck()) {
      found_.add(hcl::warning(container_.range,
                              "the engine does not run its HEALTHCHECK, so Consul checks its ports instead"));
    }
    for (const auto& violation : validate(workload)) {
      const auto& keys = wanted[violation.service].second;
      if (violation.field != Violation::Field::meta || !keys.contains(violation.key))
        return explain(violation, keys, container_);
      // Consul would refuse the whole service for this one key.
      workload.services[violation.service].meta.erase(violation.key);
      found_.add(warning_about(keys.at(violation.key), "is left out of the meta: " + violation.message));
    }
    return {};
  }

  // Which ports are wanted.

  [[nodiscard]] bool asks_for_service() const {
    return std::ranges::any_of(keys_, &Key::asks_for_service) || !label_tags_.empty() ||
           container_.find_label(port_label) != nullptr || container_.find_label(network_label) != nullptr;
  }

  [[nodiscard]] bool is_ignored() const { return read_switch(keys_for(keys_, {}), "ignore") == true; }

  [[nodiscard]] bool is_wanted(Port port, const Keys& keys) const {
    if (read_switch(keys, "ignore") == true) return false;
    const auto* name = find_set(keys, "name");
    if (chosen_port_ && port != *chosen_port_) return name != nullptr && name->is_for_one_port();
    if (name != nullptr) return true;
    if (settings_.only_named || is_pod_infra(container_)) return false;
    // Podman lists all of a pod's ports for each member, so a member gets only those that it asks for.
    const bool is_pod_member =
        holder_ != nullptr && (is_pod_infra(*holder_) || !container_.published.empty());
    const auto asks_for_port = [](const auto& entry) { return entry.second.asks_for_service(); };
    return !is_pod_member || chosen_port_ ||
           (first_name() == nullptr && (!label_tags_.empty() || std::ranges::any_of(keys, asks_for_port)));
  }

  /// Records the reason if a wanted port must not be offered to clients.
  bool can_serve(Port port, const Keys& keys) {
    if (const auto& endpoint = endpoints_.at(port); endpoint.place == Endpoint::Place::loopback) {
      omit(Omission::Kind::no_port, name_of(port, keys),
           fmt::format("port {} is no service, because it is published only at {}, which other hosts cannot "
                       "reach; publish it on every address, or set the label SERVICE_{}_IGNORE=true",
                       port.str(), endpoint.target(), port.number));
      return false;
    }
    const auto& result = container_.healthcheck;
    if (!result || result->is_stale || result->health == Health::passing) return true;
    if (has_ttl_check() && !is_through_mesh(port)) return true;
    omit(Omission::Kind::unhealthy, name_of(port, keys),
         fmt::format("port {} is no service, because the HEALTHCHECK is {}", port.str(),
                     one_line_excerpt(result->output)));
    return false;
  }

  // Names.

  [[nodiscard]] std::optional<ComposeService> naming_compose_service() const {
    return settings_.name_from == Settings::NameFrom::compose ? compose_service_of(container_) : std::nullopt;
  }

  [[nodiscard]] std::string default_name() const {
    const auto service = naming_compose_service();
    return service ? service->project + '-' + service->name : name_of_image(container_);
  }

  [[nodiscard]] const Key* first_name() const {
    // Labels come last among the keys, and they win.
    const auto found = std::find_if(keys_.rbegin(), keys_.rend(),
                                    [](const Key& key) { return key.name == "name" && !key.text().empty(); });
    return found != keys_.rend() ? &*found : nullptr;
  }

  [[nodiscard]] std::string likely_name() const {
    return first_name() != nullptr ? first_name()->text() : default_name();
  }

  /// Ports that are ignored or on loopback count as sharing the name. The mesh's ports do not count for the
  /// container's own, which are known before them.
  [[nodiscard]] std::string name_of(Port port, const Keys& keys) const {
    const auto* given = find_set(keys, "name");
    auto name = given != nullptr ? given->text() : default_name();
    const bool is_its_own = chosen_port_ || (given != nullptr && given->is_for_one_port());
    const auto ports = is_through_mesh(port) ? endpoints_.size() : own_endpoints_;
    return is_its_own || ports == 1 ? name : fmt::format("{}-{}", name, port.number);
  }

  void note_default_name(const std::string& name) {
    const auto service = compose_service_of(container_);
    if (!service || naming_compose_service()) return;
    if (!made_.image_names) made_.image_names = {*service, {}};
    made_.image_names->names.insert(name);
  }

  // Checks.

  [[nodiscard]] bool is_through_mesh(Port port) const {
    return endpoints_.at(port).place == Endpoint::Place::mesh;
  }
  [[nodiscard]] bool has_stale_healthcheck() const {
    return container_.healthcheck && container_.healthcheck->is_stale;
  }
  [[nodiscard]] bool has_ttl_check() const {
    return container_.healthcheck && !has_stale_healthcheck() && settings_.follows_healthchecks;
  }

  /// A service whose container ends while consul-sync is down would be passing for ever with no check, and
  /// for minutes with only a HEALTHCHECK's. The agent may have no route to a container's own address, so that
  /// is checked only in place of a HEALTHCHECK.
  [[nodiscard]] bool needs_check(Port port) const {
    if (port.protocol != Port::Protocol::tcp || port.number == 0) return false;
    if (is_through_mesh(port) || has_stale_healthcheck()) return true;
    return endpoints_.at(port).place == Endpoint::Place::host;
  }

  // Why a service is missing.

  [[nodiscard]] std::string about_container(std::string_view text) const {
    return fmt::format("container {}: {}", in_quotes(container_.name), text);
  }

  void omit(Omission::Kind kind, std::string service, std::string_view why) {
    if (made_.omissions.size() < hcl::limits::diagnostics)
      made_.omissions.push_back({kind, container_.name, std::move(service), about_container(printable(why))});
  }

  void explain_missing_services(bool has_none) {
    // A misspelt network would otherwise remove every unlabelled container's services in silence.
    if (!asks_for_service() && !settings_.networks.empty() && endpoints_.empty() && expected_service())
      found_.add(hcl::warning(container_.range, "it has no service: " + finder_.why_unreachable({})));
    // A pod's own labels are on its infra container.
    if (is_ignored() || !asks_for_service() || (is_pod_infra(container_) && first_name() == nullptr)) return;
    explain_keys_without_port();
    if (chosen_port_ && !endpoints_.contains(*chosen_port_)) {
      omit(Omission::Kind::no_port, likely_name(),
           "SERVICE_PORT gives no service: " + finder_.why_unreachable(chosen_port_));
    } else if (has_none && made_.omissions.empty() && endpoints_.empty()) {
      omit(Omission::Kind::no_port, likely_name(), "it has no service: " + finder_.why_unreachable({}));
    } else if (has_none && settings_.only_named && first_name() == nullptr) {
      omit(Omission::Kind::no_port, likely_name(),
           "it has no service: only ports with a SERVICE_NAME are registered");
    }
  }

  /// Names one key for each port that keys are written for and that has no endpoint.
  void explain_keys_without_port() {
    std::set<int> explained;
    for (const auto& key : keys_) {
      if (key.scope == Key::Scope::every_port || !key.asks_for_service()) continue;
      const auto has_port = [&](const auto& entry) { return key.applies_to(entry.first); };
      if (std::ranges::any_of(endpoints_, has_port) || !explained.insert(key.first_port.number).second)
        continue;
      const auto keys = keys_for(keys_, key.first_port);
      const auto* name = find_set(keys, "name");
      omit(Omission::Kind::no_port, name != nullptr ? name->text() : default_name(),
           fmt::format("{} has no effect: {}", hcl::cite(key.setting->name),
                       finder_.why_unreachable(key.first_port)));
      if (explained.size() == hcl::limits::diagnostics) return;
    }
  }

  const Container& container_;
  const Container* holder_;
  const Settings& settings_;
  std::vector<Key> keys_;
  Tags label_tags_;
  EndpointFinder finder_;

  std::optional<Port> chosen_port_;
  Endpoints endpoints_;
  std::size_t own_endpoints_{};
  hcl::Diagnostics found_;
  ContainerServices made_{.workload = empty_workload_of(container_.name)};
};

}  // namespace

ContainerServices services_of(const Container& container, const Container* network_holder,
                              const Settings& settings) {
  return ContainerReader{container, network_holder, settings}.read();
}

std::optional<std::string> expected_service_of(const Container& container, const Settings& settings) {
  return ContainerReader{container, nullptr, settings}.expected_service();
}

// Hashed IDs are made from the workload's ID and from the port's text, so neither may ever change.
Workload empty_workload_of(const std::string& container_name) {
  return {.id = "container:" + container_name, .source = printable(container_name)};
}

ServiceId hashed_id_of(const Owner& owner, const std::string& container_name, Port port,
                       const std::string& service_name) {
  return hashed_id(owner, empty_workload_of(container_name).id,
                   {.name = service_name, .port_label = port.str()});
}

}  // namespace consul_sync::container
