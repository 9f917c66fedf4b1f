#include "config/container/services.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/scanning.h"
#include "base/text.h"
#include "config/container/checks.h"
#include "config/container/credentials.h"
#include "config/container/roles.h"
#include "model/describe.h"
#include "model/ids.h"
#include "model/validate.h"

namespace consul_sync::container {
namespace {

constexpr auto healthcheck_name = "HEALTHCHECK";

// Hashed IDs are made from this and from the port's text, so neither may ever change.
WorkloadId workload_id(const std::string& container_name) { return "container:" + container_name; }

/// Returns `web` for `registry:5000/shop/web:1.0`.
std::string name_of_image(std::string_view image) {
  const auto last = split(image, '/').back();
  return std::string{last.substr(0, last.find_first_of(":@"))};
}

class ServiceReader {
 public:
  ServiceReader(const Container& container, const Settings& settings, hcl::Diagnostics& warnings,
                std::vector<Omission>& omissions)
      : container_(container), settings_(settings), warnings_(warnings), omissions_(omissions) {}

  hcl::Outcome<Workload> read(const Container* network_holder) {
    Workload workload{.id = workload_id(container_.name), .source = printable(container_.name)};
    const auto endpoints = read_endpoints(network_holder);
    if (!endpoints) return tl::unexpected{endpoints.error()};
    std::vector<Keys> keys_of_services;
    for (const auto& [port, endpoint] : *endpoints) {
      auto keys = keys_for(container_, port, settings_);
      if (!is_wanted(keys)) continue;
      auto service = read_service(keys, {container_, port, *endpoints, needs_check(port, endpoint)});
      if (!service) return tl::unexpected{std::move(service.error())};
      if (!can_serve(*service, endpoint)) continue;
      workload.services.push_back(std::move(*service));
      keys_of_services.push_back(std::move(keys));
    }
    for (const auto& violation : validate(workload)) {
      const auto& keys = keys_of_services[violation.service];
      if (violation.field != Violation::Field::meta || !keys.contains(violation.key))
        return explain(violation, keys);
      // Consul would refuse the whole service for this one key.
      workload.services[violation.service].meta.erase(violation.key);
      warn(*keys.at(violation.key).setting, "is left out of the meta: " + violation.message);
    }
    return workload;
  }

 private:
  void warn(const Setting& setting, std::string_view what) {
    warnings_.add(hcl::warning(setting.range, fmt::format("{} {}", hcl::cite(setting.name), what)));
  }

  void omit(Omission::Kind kind, std::string service, std::string_view why) {
    omissions_.push_back({kind, container_.name, std::move(service),
                          fmt::format("container {}: {}", in_quotes(container_.name), printable(why))});
  }

  [[nodiscard]] bool has_ttl_check() const {
    return container_.healthcheck && settings_.follows_healthchecks;
  }

  /// With no check, a service whose container ends while consul-sync is down would be passing for ever. The
  /// agent may have no route to a container's own address, so that is not checked unless a key asks for it.
  [[nodiscard]] bool needs_check(Port port, const Endpoint& endpoint) const {
    return port.protocol == Port::Protocol::tcp && endpoint.place == Endpoint::Place::host &&
           !has_ttl_check();
  }

  /// Records the reason if the service must not be offered to clients.
  bool can_serve(const Service& service, const Endpoint& endpoint) {
    if (endpoint.place == Endpoint::Place::loopback) {
      omit(Omission::Kind::no_port, service.name,
           fmt::format("port {} is no service, because it is published only at {}, which other hosts cannot "
                       "reach; publish it on every address, or set the label SERVICE_{}_IGNORE=true",
                       service.port_label, endpoint.target(), split(service.port_label, '/').front()));
      return false;
    }
    if (const auto& result = container_.healthcheck;
        result && !has_ttl_check() && result->health != Health::passing) {
      omit(Omission::Kind::unhealthy, service.name,
           fmt::format("port {} is no service, because the HEALTHCHECK is {}", service.port_label,
                       one_line_excerpt(result->output)));
      return false;
    }
    return true;
  }

  [[nodiscard]] bool is_wanted(const Keys& keys) const {
    return read_switch(keys, "ignore") != true &&
           (!settings_.only_named || find_set(keys, "name") != nullptr);
  }

  hcl::Outcome<Endpoints> read_endpoints(const Container* network_holder) {
    const bool wants_service = std::ranges::any_of(
        container_.exposed, [&](Port port) { return is_wanted(keys_for(container_, port, settings_)); });
    if (const auto holder = container_.network_holder();
        holder && network_holder == nullptr && wants_service) {
      return tl::unexpected{hcl::error(
          container_.range,
          fmt::format("it uses the network of container {}, which was not found", hcl::cite(*holder)))};
    }
    const auto& holder = network_holder != nullptr ? *network_holder : container_;
    auto endpoints = endpoints_of(container_, holder, settings_);
    if (endpoints && endpoints->empty() && wants_service && !settings_.networks.empty()) {
      warnings_.add(
          hcl::warning(container_.range,
                       printable(fmt::format("it has no address on the network {}, so it has no services",
                                             fmt::join(settings_.networks, " or ")))));
    }
    return endpoints;
  }

  hcl::Outcome<Service> read_service(const Keys& keys, const CheckedPort& checked) {
    const auto& endpoint = checked.endpoints.at(checked.port);
    Service service{.name = read_name(keys, checked),
                    .port = endpoint.port,
                    .tags = read_tags(keys, checked.port),
                    .address = endpoint.address,
                    .meta = read_meta(keys),
                    .port_label = checked.port.str(),
                    .origin = "container " + container_.name};
    if (const auto* id = find_set(keys, "id")) service.id = id->text();
    if (const auto* tag_override = find_set(keys, "enable_tag_override")) {
      const auto word = lowercase(tag_override->text());
      service.enable_tag_override = word == "true" || word == "1";
      if (!service.enable_tag_override && word != "false" && word != "0")
        return bad_key(*tag_override->setting, "must be true or false");
    }
    auto roles = read_roles(keys, checked);
    if (!roles) return tl::unexpected{std::move(roles.error())};
    service.roles = std::move(*roles);
    return read_checks(keys, checked, settings_, warnings_).map([&](std::vector<Check>&& checks) {
      service.checks = std::move(checks);
      if (has_ttl_check())
        service.checks.push_back({.name = healthcheck_name, .probe = TtlProbe{healthcheck_ttl}});
      return std::move(service);
    });
  }

  [[nodiscard]] std::string read_name(const Keys& keys, const CheckedPort& checked) const {
    const auto* given = find_set(keys, "name");
    auto name = given != nullptr ? given->text() : name_of_image(container_.image);
    const bool is_shared = checked.endpoints.size() > 1 && (given == nullptr || !given->is_for_this_port);
    return is_shared ? fmt::format("{}-{}", name, checked.port.number) : name;
  }

  [[nodiscard]] Tags read_tags(const Keys& keys, Port port) const {
    const auto* given = find_set(keys, "tags");
    auto tags = given != nullptr ? split_tags(given->text()) : Tags{};
    tags.insert(tags.end(), settings_.tags.begin(), settings_.tags.end());
    if (port.protocol == Port::Protocol::udp) tags.emplace_back("udp");
    return tags;
  }

  Meta read_meta(const Keys& keys) {
    Meta meta;
    for (const auto& [key, value] : keys) {
      if (is_instruction(key) || declares_role(key, value)) continue;
      if (resembles_role(key, value))
        warn(*value.setting, "declares no role; a role's value is a port and a path, such as 8008/primary");
      if (is_name_of_credential(key)) {
        warn(*value.setting, "is left out of the meta, because its name suggests a secret");
      } else if (looks_like_credential(value.text())) {
        warn(*value.setting, "is left out of the meta, because its value looks like a credential");
      } else {
        meta[key] = value.text();
      }
    }
    return meta;
  }

  /// The model's message about an ID would print a variable's value, so that one is worded here.
  [[nodiscard]] tl::unexpected<hcl::Diagnostic> explain(const Violation& violation, const Keys& keys) const {
    const auto* id = violation.field == Violation::Field::id ? find_set(keys, "id") : nullptr;
    if (id == nullptr) return tl::unexpected{hcl::error(container_.range, violation.message)};
    return bad_key(
        *id->setting,
        "is not a usable ID: each port needs its own, as in SERVICE_80_ID, and an ID cannot hold //, "
        "a . or .. segment or an unprintable character, or start with / or a reserved prefix");
  }

  const Container& container_;
  const Settings& settings_;
  hcl::Diagnostics& warnings_;
  std::vector<Omission>& omissions_;
};

}  // namespace

Tags split_tags(std::string_view text) {
  Tags tags(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("\\,")) {
      tags.back() += text[++at];
    } else if (text[at] == ',') {
      tags.emplace_back();
    } else {
      tags.back() += text[at];
    }
  }
  std::erase(tags, "");
  return tags;
}

ContainerServices services_of(const Container& container, const Container* network_holder,
                              const Settings& settings) {
  ContainerServices made{.workload = {.id = workload_id(container.name)}};
  hcl::Diagnostics found;
  if (auto workload =
          found.take(ServiceReader{container, settings, found, made.omissions}.read(network_holder)))
    made.workload = std::move(*workload);
  for (auto diagnostic : found.all()) {
    diagnostic.message = fmt::format("container {}: {}", in_quotes(container.name), diagnostic.message);
    made.diagnostics.add(std::move(diagnostic));
  }
  if (const auto& result = container.healthcheck;
      result && settings.follows_healthchecks && !made.workload.services.empty())
    made.healthcheck = {made.workload.id, healthcheck_name, result->health, result->output};
  return made;
}

ServiceId hashed_id_of(const Owner& owner, const std::string& container_name, Port port,
                       const std::string& service_name) {
  return hashed_id(owner, workload_id(container_name), {.name = service_name, .port_label = port.str()});
}

}  // namespace consul_sync::container
