#include "consul/replies.h"

#include "base/collections.h"
#include "consul/reply_fields.h"

namespace consul_sync::consul {
namespace {

template <class T>
std::vector<T> read_values(object keyed_by_id, T (*read)(const Fields&)) {
  return transformed(keyed_by_id, [&](const auto& member) { return read(Fields{member.value}); });
}

template <class T>
std::vector<T> read_items(array items, T (*read)(const Fields&)) {
  return transformed(items, [&](element item) { return read(Fields{item}); });
}

}  // namespace

void make_registrable(Service& listed) {
  if (!listed.ports.empty()) listed.port = 0;
  if (!listed.proxy) return;
  std::erase_if(listed.proxy->upstreams, [](const Upstream& upstream) { return !has_local_bind(upstream); });
}

Result<std::vector<Service>> parse_services(const std::string& body) {
  return parse_with(body, [](element json) { return read_values(json, read_service); });
}

Result<std::vector<CheckState>> parse_checks(const std::string& body) {
  return parse_with(body, [](element json) { return read_values(json, read_check); });
}

Result<NodeName> parse_node_name(const std::string& body) {
  return parse_with(
      body, [](element json) { return NodeName{Fields{json}.nested("Config").required("NodeName")}; });
}

Result<std::string> parse_own_address(const std::string& body) {
  return parse_with(body, [](element json) { return Fields{json}.nested("Member").required("Addr"); });
}

Result<std::vector<std::string>> parse_member_addresses(const std::string& body) {
  const auto address_of = +[](const Fields& member) { return member.required("Addr"); };
  return parse_with(body, [&](element json) { return read_items(json, address_of); });
}

Result<std::vector<NodeName>> parse_node_names(const std::string& body) {
  const auto name_of = +[](const Fields& node) { return NodeName{node.required("Node")}; };
  return parse_with(body, [&](element json) { return read_items(json, name_of); });
}

Result<std::vector<Service>> parse_catalog_services(const std::string& body) {
  return parse_with(body, [](element json) -> Result<std::vector<Service>> {
    const Fields node{json};
    if (!node.has("Node")) return fail(Error::Kind::not_found, "the catalog does not show this node");
    const auto listed = node.find("Services");
    return listed ? read_items(*listed, read_service) : std::vector<Service>{};
  });
}

Result<std::vector<CheckState>> parse_catalog_checks(const std::string& body) {
  return parse_with(body, [](element json) {
    return json.is_null() ? std::vector<CheckState>{} : read_items(json, read_check);
  });
}

}  // namespace consul_sync::consul
