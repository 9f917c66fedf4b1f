#include "consul/replies.h"

#include "consul/reply_fields.h"

namespace consul_sync::consul {
namespace {

template <class T>
std::vector<T> read_values(object keyed_by_id, T (*read)(const Fields&)) {
  std::vector<T> values;
  values.reserve(keyed_by_id.size());
  for (const auto member : keyed_by_id) values.push_back(read(Fields{member.value}));
  return values;
}

}  // namespace

void make_registrable(Service& listed) {
  if (!listed.ports.empty()) listed.port = 0;
  if (!listed.proxy) return;
  std::erase_if(listed.proxy->upstreams, [](const Upstream& upstream) { return !has_local_bind(upstream); });
}

Result<std::vector<Service>> parse_services(const std::string& body) {
  return parse_with<std::vector<Service>>(body, [](element json) { return read_values(json, read_service); });
}

Result<std::vector<CheckState>> parse_checks(const std::string& body) {
  return parse_with<std::vector<CheckState>>(body,
                                             [](element json) { return read_values(json, read_check); });
}

Result<NodeName> parse_node_name(const std::string& body) {
  return parse_with<NodeName>(
      body, [](element json) { return NodeName{Fields{json}.nested("Config").required("NodeName")}; });
}

Result<std::string> parse_own_address(const std::string& body) {
  return parse_with<std::string>(body,
                                 [](element json) { return Fields{json}.nested("Member").required("Addr"); });
}

Result<std::vector<std::string>> parse_member_addresses(const std::string& body) {
  return parse_with<std::vector<std::string>>(body, [](element json) {
    std::vector<std::string> addresses;
    const array items = json.get_array().value();
    for (const auto item : items) addresses.push_back(Fields{item}.required("Addr"));
    return addresses;
  });
}

Result<std::vector<NodeName>> parse_node_names(const std::string& body) {
  return parse_with<std::vector<NodeName>>(body, [](element json) {
    std::vector<NodeName> names;
    const array items = json.get_array().value();
    for (const auto item : items) names.emplace_back(Fields{item}.required("Node"));
    return names;
  });
}

Result<std::vector<Service>> parse_catalog_services(const std::string& body) {
  return parse_with<std::vector<Service>>(body, [](element json) -> Result<std::vector<Service>> {
    const Fields node{json};
    if (!node.has("Node")) return fail(Error::Kind::not_found, "the catalog does not show this node");
    std::vector<Service> services;
    if (const auto listed = node.find("Services")) {
      const array items = listed->get_array().value();
      for (const auto item : items) services.push_back(read_service(Fields{item}));
    }
    return services;
  });
}

Result<std::vector<CheckState>> parse_catalog_checks(const std::string& body) {
  return parse_with<std::vector<CheckState>>(body, [](element json) {
    std::vector<CheckState> checks;
    if (json.is_null()) return checks;
    const array items = json.get_array().value();
    for (const auto item : items) checks.push_back(read_check(Fields{item}));
    return checks;
  });
}

}  // namespace consul_sync::consul
