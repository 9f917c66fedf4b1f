#include "model/external.h"

#include <string_view>

#include "base/text.h"
#include "model/ids.h"

namespace consul_sync::external {
namespace {

/// A slash ends the qualifier, so one in the node's name is escaped.
std::string qualifier_of(const NodeName& node) {
  auto name = lowercase(node.str());
  for (auto at = name.find('/'); at != std::string::npos; at = name.find('/', at)) name.replace(at, 1, "%2f");
  return name + '/';
}

/// Returns the length of the part of one of Consul's own check IDs that comes before the service's ID.
std::size_t prefix_length(std::string_view id) {
  for (const auto& prefix : {default_check_id({}, 0, 1), maintenance_check_id({})}) {
    if (id.starts_with(prefix.str())) return prefix.str().size();
  }
  return 0;
}

}  // namespace

ServiceId qualified(const NodeName& node, const ServiceId& id) { return qualifier_of(node) + id.str(); }

CheckId qualified(const NodeName& node, const CheckId& id) {
  if (is_hashed(id)) return id;
  return std::string{id.str()}.insert(prefix_length(id.str()), qualifier_of(node));
}

void qualify_ids(Service& service) {
  if (!service.node || service.id.str().starts_with(qualifier_of(service.node->name))) return;
  const auto& node = service.node->name;
  service.id = qualified(node, service.id.empty() ? ServiceId{service.name} : service.id);
  for (auto& check : service.checks) {
    if (!check.id.empty()) check.id = qualified(node, check.id);
  }
}

NodeName node_of(const ServiceId& qualified_id) {
  return qualified_id.str().substr(0, qualified_id.str().find('/'));
}

ServiceId plain(const ServiceId& qualified_id) {
  return qualified_id.str().substr(qualified_id.str().find('/') + 1);
}

CheckId plain(const NodeName& node, const CheckId& qualified_id) {
  if (is_hashed(qualified_id)) return qualified_id;
  return std::string{qualified_id.str()}.erase(prefix_length(qualified_id.str()), qualifier_of(node).size());
}

ServiceId stored_id_of(const Service& service) { return service.node ? plain(service.id) : service.id; }

ServiceId node_checks_id_of(const Service& service) {
  return service.node ? qualified(service.node->name, ServiceId{}) : ServiceId{};
}

std::string host_of(const Service& service) {
  if (!service.node) return "";
  return service.address.empty() ? service.node->address : service.address;
}

bool needs_writer(const Service& service, bool has_checks, bool esm_is_alive) {
  return service.node && has_checks && !(esm_is_alive && asks_for_esm(service.node->meta));
}

bool asks_for_esm(const Meta& node_meta) {
  const auto found = node_meta.find("external-node");
  return found != node_meta.end() && found->second == "true";
}

}  // namespace consul_sync::external
