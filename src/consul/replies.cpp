#include "consul/replies.h"

#include <exception>
#include <utility>

#include <nlohmann/json.hpp>

#include "model/words.h"

namespace consul_sync::consul {
namespace {

using Json = nlohmann::json;

struct WrongShape : std::exception {};

// Go writes an empty list or map as null, and leaves some empty fields out.
const Json& member(const Json& object, const char* key) {
  static const Json absent;
  if (object.is_null()) return absent;
  const auto& members = object.get_ref<const Json::object_t&>();
  const auto found = members.find(key);
  return found == members.end() ? absent : found->second;
}

template <class T>
T field(const Json& object, const char* key) {
  const auto& value = member(object, key);
  return value.is_null() ? T{} : value.get<T>();
}

std::string text_field(const Json& object, const char* key) { return field<std::string>(object, key); }

template <class Enum>
Enum word_field(const Json& object, const char* key, Enum unknown = {}) {
  return from_word<Enum>(text_field(object, key)).value_or(unknown);
}

Proxy read_proxy(const Json& json) {
  Proxy proxy{.destination_service_name = text_field(json, "DestinationServiceName"),
              .destination_service_id = text_field(json, "DestinationServiceID"),
              .local_service_address = text_field(json, "LocalServiceAddress"),
              .local_service_port = field<int>(json, "LocalServicePort")};
  for (const auto& upstream : member(json, "Upstreams")) {
    if (field<bool>(upstream, "CentrallyConfigured")) continue;
    proxy.upstreams.push_back({.destination_name = text_field(upstream, "DestinationName"),
                               .local_bind_port = field<int>(upstream, "LocalBindPort"),
                               .local_bind_address = text_field(upstream, "LocalBindAddress"),
                               .local_bind_socket_path = text_field(upstream, "LocalBindSocketPath"),
                               .destination_type = word_field<Upstream::Type>(upstream, "DestinationType"),
                               .datacenter = text_field(upstream, "Datacenter")});
  }
  return proxy;
}

Service read_service(const Json& json) {
  Service service{.name = json.at("Service").get<std::string>(),
                  .port = field<int>(json, "Port"),
                  .tags = field<Tags>(json, "Tags"),
                  .address = text_field(json, "Address"),
                  .meta = field<Meta>(json, "Meta"),
                  .enable_tag_override = field<bool>(json, "EnableTagOverride"),
                  .kind = word_field<ServiceKind>(json, "Kind"),
                  .connect_native = field<bool>(member(json, "Connect"), "Native"),
                  .socket_path = text_field(json, "SocketPath"),
                  .id = json.at("ID").get<std::string>()};
  for (const auto& [tag, at] : member(json, "TaggedAddresses").items()) {
    service.tagged_addresses[tag] = {text_field(at, "Address"), field<int>(at, "Port")};
  }
  for (const auto& named : member(json, "Ports")) {
    service.ports.push_back(
        {text_field(named, "Name"), field<int>(named, "Port"), field<bool>(named, "Default")});
  }
  if (const auto& weights = member(json, "Weights"); !weights.is_null()) {
    service.weights = {field<int>(weights, "Passing"), field<int>(weights, "Warning")};
  }
  if (auto proxy = read_proxy(member(json, "Proxy")); proxy != Proxy{}) service.proxy = std::move(proxy);
  return service;
}

CheckState read_check(const Json& json) {
  return {.id = json.at("CheckID").get<std::string>(),
          .service = text_field(json, "ServiceID"),
          .name = text_field(json, "Name"),
          .type = text_field(json, "Type"),
          .health = word_field(json, "Status", Health::critical),
          .notes = text_field(json, "Notes"),
          .output = text_field(json, "Output"),
          .node = text_field(json, "Node")};
}

// Reads the values of an object one at a time and lets each go, so that a long list is never held as a tree.
template <class Read>
auto read_values(std::string_view body, Read read) {
  std::vector<decltype(read(Json{}))> values;
  const auto rest = Json::parse(body, [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth != 1 || event != Json::parse_event_t::object_end) return true;
    values.push_back(read(parsed));
    return false;
  });
  if (rest != Json::object()) throw WrongShape{};
  return values;
}

template <class Read>
auto read_items(const Json& list, Read read) {
  if (!list.is_array() && !list.is_null()) throw WrongShape{};
  std::vector<decltype(read(Json{}))> items;
  items.reserve(list.size());
  for (const auto& item : list) items.push_back(read(item));
  return items;
}

template <class T, class Parse>
Result<T> understood(Parse parse) {
  const auto garbled = [] {
    return fail(Error::Kind::garbled, "the reply is not the JSON that a Consul agent sends");
  };
  try {
    return parse();
  } catch (const Json::exception&) {
    return garbled();
  } catch (const WrongShape&) {
    return garbled();
  }
}

}  // namespace

Result<std::vector<Service>> parse_services(std::string_view body) {
  return understood<std::vector<Service>>([&] { return read_values(body, read_service); });
}

Result<std::vector<CheckState>> parse_checks(std::string_view body) {
  return understood<std::vector<CheckState>>([&] { return read_values(body, read_check); });
}

Result<NodeName> parse_node_name(std::string_view body) {
  return understood<NodeName>(
      [&] { return NodeName{Json::parse(body).at("Config").at("NodeName").get<std::string>()}; });
}

Result<std::vector<Service>> parse_catalog_services(std::string_view body) {
  return understood<std::vector<Service>>([&]() -> Result<std::vector<Service>> {
    const auto json = Json::parse(body);
    if (member(json, "Node").is_null())
      return fail(Error::Kind::not_found, "the catalog does not show this node");
    return read_items(member(json, "Services"), read_service);
  });
}

Result<std::vector<CheckState>> parse_catalog_checks(std::string_view body) {
  return understood<std::vector<CheckState>>([&] { return read_items(Json::parse(body), read_check); });
}

std::string ttl_update_body(Health health, const std::string& output) {
  return Json{{"Status", to_word(health)}, {"Output", output}}.dump(-1, ' ', false,
                                                                    Json::error_handler_t::replace);
}

}  // namespace consul_sync::consul
