#include "config/container/port_service.h"

#include <utility>

#include <fmt/format.h>

#include "base/scanning.h"
#include "base/text.h"
#include "config/container/credentials.h"
#include "config/container/roles.h"
#include "config/container/tags.h"

namespace consul_sync::container {
namespace {

Tags read_tags(const Keys& keys, Port port, const Tags& label_tags, const Settings& settings) {
  const auto* given = find_set(keys, "tags");
  auto tags = given != nullptr ? split_tags(given->text()) : Tags{};
  tags.insert(tags.end(), label_tags.begin(), label_tags.end());
  tags.insert(tags.end(), settings.tags.begin(), settings.tags.end());
  if (port.protocol == Port::Protocol::udp) tags.emplace_back("udp");
  return tags;
}

Meta read_meta(const Keys& keys, hcl::Diagnostics& found) {
  Meta meta;
  for (const auto& [name, key] : keys) {
    if (key.is_instruction()) continue;
    if (resembles_role(key)) {
      found.add(
          warning_about(key, "declares no role; a role's value is a port and a path, such as 8008/primary"));
    }
    if (is_name_of_credential(name)) {
      found.add(warning_about(key, "is left out of the meta, because its name suggests a secret"));
    } else if (looks_like_credential(key.text())) {
      found.add(warning_about(key, "is left out of the meta, because its value looks like a credential"));
    } else {
      meta[name] = key.text();
    }
  }
  return meta;
}

hcl::Outcome<int> read_weight(const Key& key) {
  constexpr int highest_weight = 65535;
  const auto weight = parse_number<int>(trimmed(key.text())).value_or(0);
  if (weight >= 1 && weight <= highest_weight) return weight;
  return bad_key(*key.setting, fmt::format("must be a number from 1 to {}", highest_weight));
}

}  // namespace

hcl::Diagnostic warning_about(const Key& key, std::string_view what) {
  return hcl::warning(key.setting->range, fmt::format("{} {}", hcl::cite(key.setting->name), what));
}

hcl::Outcome<Service> read_service(const Keys& keys, const CheckedPort& checked, const Tags& label_tags,
                                   const Settings& settings, hcl::Diagnostics& found) {
  const auto& endpoint = checked.endpoints.at(checked.port);
  Service service{.port = endpoint.port,
                  .tags = read_tags(keys, checked.port, label_tags, settings),
                  .address = endpoint.address,
                  .meta = read_meta(keys, found),
                  .port_label = checked.port.str(),
                  .origin = "container " + checked.container.name};
  if (const auto* id = find_set(keys, "id")) service.id = id->text();
  if (const auto* weight = find_set(keys, "weight"))
    service.weights.passing = found.take(read_weight(*weight)).value_or(service.weights.passing);
  if (const auto* tag_override = find_set(keys, "enable_tag_override")) {
    const auto word = lowercase(tag_override->text());
    service.enable_tag_override = word == "true" || word == "1";
    if (!service.enable_tag_override && word != "false" && word != "0")
      return bad_key(*tag_override->setting, "must be true or false");
  }
  auto roles = read_roles(keys, checked);
  if (!roles) return tl::unexpected{std::move(roles.error())};
  service.roles = std::move(*roles);
  return read_checks(keys, checked, settings, found).map([&](std::vector<Check>&& checks) {
    service.checks = std::move(checks);
    return std::move(service);
  });
}

}  // namespace consul_sync::container
