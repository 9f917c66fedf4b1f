#include "config/container/services.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/scanning.h"
#include "base/text.h"
#include "config/container/checks.h"
#include "config/container/roles.h"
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

bool suggests_secret(const std::string& key) {
  static const RE2 pattern{
      R"(passw|passphrase|secret|token|credential|keys?(\b|_|\d)|(\b|_)(pass|pwd?)(\b|_|\d))"};
  return RE2::PartialMatch(key, pattern);
}

class ServiceReader {
 public:
  ServiceReader(const Container& container, const Settings& settings, hcl::Diagnostics& warnings)
      : container_(container), settings_(settings), warnings_(warnings) {}

  hcl::Outcome<Workload> read(const Container* network_holder) {
    Workload workload{.id = workload_id(container_.name)};
    const auto endpoints = read_endpoints(network_holder);
    if (!endpoints) return tl::unexpected{endpoints.error()};
    std::vector<Keys> keys_of_services;
    for (const auto& [port, endpoint] : *endpoints) {
      auto keys = keys_for(container_, port);
      if (!is_wanted(keys)) continue;
      auto service = read_service(keys, {container_, port, *endpoints});
      if (!service) return tl::unexpected{std::move(service.error())};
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

  [[nodiscard]] bool is_wanted(const Keys& keys) const {
    return find_set(keys, "ignore") == nullptr &&
           (!settings_.only_named || find_set(keys, "name") != nullptr);
  }

  hcl::Outcome<Endpoints> read_endpoints(const Container* network_holder) {
    const bool wants_service = std::ranges::any_of(
        container_.exposed, [&](Port port) { return is_wanted(keys_for(container_, port)); });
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
      if (container_.healthcheck)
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
      if (suggests_secret(key)) {
        warn(*value.setting, "is left out of the meta, because its name suggests a secret");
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
  if (auto workload = found.take(ServiceReader{container, settings, found}.read(network_holder)))
    made.workload = std::move(*workload);
  for (auto diagnostic : found.all()) {
    diagnostic.message = fmt::format("container {}: {}", in_quotes(container.name), diagnostic.message);
    made.diagnostics.add(std::move(diagnostic));
  }
  if (const auto& result = container.healthcheck; result && !made.workload.services.empty())
    made.healthcheck = {made.workload.id, healthcheck_name, result->health, result->output};
  return made;
}

ServiceId hashed_id_of(const Owner& owner, const std::string& container_name, Port port,
                       const std::string& service_name) {
  return hashed_id(owner, workload_id(container_name), {.name = service_name, .port_label = port.str()});
}

}  // namespace consul_sync::container
