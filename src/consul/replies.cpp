#include "consul/replies.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <simdjson.h>

#include "model/words.h"

// simdjson rather than nlohmann/json, since reading these lists is most of the work of a pass.

namespace consul_sync::consul {
namespace {

using simdjson::dom::array;
using simdjson::dom::element;
using simdjson::dom::object;

/// A JSON object whose fields may be null or absent, as Go leaves the empty ones. A wrong type throws.
class Fields {
 public:
  Fields() = default;
  explicit Fields(element value) {
    if (!value.is_null()) object_ = value.get_object().value();
  }

  [[nodiscard]] bool has(std::string_view key) const { return find(key).has_value(); }

  [[nodiscard]] std::string required(std::string_view key) const {
    if (!has(key)) throw simdjson::simdjson_error{simdjson::NO_SUCH_FIELD};
    return text(key);
  }
  [[nodiscard]] std::string text(std::string_view key) const {
    return std::string{get<std::string_view>(key)};
  }
  [[nodiscard]] int number(std::string_view key) const { return static_cast<int>(get<std::int64_t>(key)); }
  [[nodiscard]] bool flag(std::string_view key) const { return get<bool>(key); }

  template <class Enum>
  [[nodiscard]] Enum word(std::string_view key, Enum unknown = {}) const {
    return from_word<Enum>(get<std::string_view>(key)).value_or(unknown);
  }

  [[nodiscard]] Fields nested(std::string_view key) const {
    const auto value = find(key);
    return value ? Fields{*value} : Fields{};
  }

  /// Visits the items of an `array`, or the members of an `object`.
  template <class Container, class Visit>
  void each(std::string_view key, Visit visit) const {
    if (const auto value = find(key)) {
      const Container items = value->get<Container>().value();
      for (const auto item : items) visit(item);
    }
  }

 private:
  [[nodiscard]] std::optional<element> find(std::string_view key) const {
    element value;
    if (!object_ || object_->at_key(key).get(value) != simdjson::SUCCESS || value.is_null()) return {};
    return value;
  }

  template <class T>
  [[nodiscard]] T get(std::string_view key) const {
    const auto value = find(key);
    return value ? value->get<T>().value() : T{};
  }

  std::optional<object> object_;
};

Proxy read_proxy(const Fields& json) {
  Proxy proxy{.destination_service_name = json.text("DestinationServiceName"),
              .destination_service_id = json.text("DestinationServiceID"),
              .local_service_address = json.text("LocalServiceAddress"),
              .local_service_port = json.number("LocalServicePort")};
  json.each<array>("Upstreams", [&](element item) {
    const Fields upstream{item};
    if (upstream.flag("CentrallyConfigured")) return;
    proxy.upstreams.push_back({.destination_name = upstream.text("DestinationName"),
                               .local_bind_port = upstream.number("LocalBindPort"),
                               .local_bind_address = upstream.text("LocalBindAddress"),
                               .local_bind_socket_path = upstream.text("LocalBindSocketPath"),
                               .destination_type = upstream.word<Upstream::Type>("DestinationType"),
                               .datacenter = upstream.text("Datacenter")});
  });
  return proxy;
}

Service read_service(const Fields& json) {
  Service service{.name = json.required("Service"),
                  .port = json.number("Port"),
                  .address = json.text("Address"),
                  .enable_tag_override = json.flag("EnableTagOverride"),
                  .kind = json.word<ServiceKind>("Kind"),
                  .connect_native = json.nested("Connect").flag("Native"),
                  .socket_path = json.text("SocketPath"),
                  .id = json.required("ID")};
  json.each<array>("Tags", [&](element tag) { service.tags.emplace_back(tag.get_string().value()); });
  json.each<object>("Meta",
                    [&](auto pair) { service.meta.emplace(pair.key, pair.value.get_string().value()); });
  json.each<object>("TaggedAddresses", [&](auto pair) {
    const Fields at{pair.value};
    service.tagged_addresses.emplace(pair.key, TaggedAddress{at.text("Address"), at.number("Port")});
  });
  json.each<array>("Ports", [&](element item) {
    const Fields named{item};
    service.ports.push_back({named.text("Name"), named.number("Port"), named.flag("Default")});
  });
  if (json.has("Weights")) {
    const auto weights = json.nested("Weights");
    service.weights = {weights.number("Passing"), weights.number("Warning")};
  }
  if (auto proxy = read_proxy(json.nested("Proxy")); proxy != Proxy{}) service.proxy = std::move(proxy);
  return service;
}

CheckState read_check(const Fields& json) {
  return {.id = json.required("CheckID"),
          .service = json.text("ServiceID"),
          .name = json.text("Name"),
          .type = json.text("Type"),
          .health = json.word("Status", Health::critical),
          .notes = json.text("Notes"),
          .output = json.text("Output"),
          .node = json.text("Node")};
}

template <class T>
std::vector<T> read_values(object keyed_by_id, T (*read)(const Fields&)) {
  std::vector<T> values;
  values.reserve(keyed_by_id.size());
  for (const auto member : keyed_by_id) values.push_back(read(Fields{member.value}));
  return values;
}

template <class T, class Read>
Result<T> understood(const std::string& body, Read read) {
  try {
    simdjson::dom::parser parser;
    return read(parser.parse(body).value());
  } catch (const simdjson::simdjson_error&) {
    return fail(Error::Kind::garbled, "the reply is not the JSON that a Consul agent sends");
  }
}

}  // namespace

Result<std::vector<Service>> parse_services(const std::string& body) {
  return understood<std::vector<Service>>(body, [](element json) { return read_values(json, read_service); });
}

Result<std::vector<CheckState>> parse_checks(const std::string& body) {
  return understood<std::vector<CheckState>>(body,
                                             [](element json) { return read_values(json, read_check); });
}

Result<NodeName> parse_node_name(const std::string& body) {
  return understood<NodeName>(
      body, [](element json) { return NodeName{Fields{json}.nested("Config").required("NodeName")}; });
}

Result<std::vector<Service>> parse_catalog_services(const std::string& body) {
  return understood<std::vector<Service>>(body, [](element json) -> Result<std::vector<Service>> {
    const Fields node{json};
    if (!node.has("Node")) return fail(Error::Kind::not_found, "the catalog does not show this node");
    std::vector<Service> services;
    node.each<array>("Services", [&](element item) { services.push_back(read_service(Fields{item})); });
    return services;
  });
}

Result<std::vector<CheckState>> parse_catalog_checks(const std::string& body) {
  return understood<std::vector<CheckState>>(body, [](element json) {
    std::vector<CheckState> checks;
    if (json.is_null()) return checks;
    const array items = json.get_array().value();
    for (const auto item : items) checks.push_back(read_check(Fields{item}));
    return checks;
  });
}

}  // namespace consul_sync::consul
