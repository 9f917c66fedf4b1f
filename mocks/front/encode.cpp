#include "front/encode.h"

#include <nlohmann/json.hpp>

#include "agent/mesh_admission.h"
#include "base/duration.h"
#include "model/body.h"
#include "model/words.h"

namespace consul_sync::mocks {
namespace {

// The agent returns a proxy as it was registered, with a few parts made explicit.
Json encode_proxy(const Proxy& proxy) {
  const auto body = Json::parse(register_body(Service{.proxy = proxy}).value_or("{}"));
  auto json = body.value("Proxy", Json::object());
  json.emplace("MeshGateway", Json::object());
  json.emplace("Expose", Json::object());
  if (!json.contains("Upstreams")) return json;
  for (auto& upstream : json["Upstreams"]) {
    upstream.emplace("DestinationType", "service");
    upstream.emplace("MeshGateway", Json::object());
  }
  return json;
}

}  // namespace

Json encode_service(const Service& service, Profile profile) {
  Json json{{"ID", service.id.str()},
            {"Service", service.name},
            {"Tags", service.tags},
            {"Meta", service.meta},
            {"Port", service.port},
            {"Address", service.address},
            {"Weights", {{"Passing", service.weights.passing}, {"Warning", service.weights.warning}}},
            {"EnableTagOverride", service.enable_tag_override}};
  for (const auto& [tag, at] : service.tagged_addresses) {
    json["TaggedAddresses"][tag] = {{"Address", at.address}, {"Port", at.port}};
  }
  if (service.kind != ServiceKind::typical) json["Kind"] = to_word(service.kind);
  if (is_proxy_or_gateway(service.kind, profile)) {
    json["Proxy"] = encode_proxy(service.proxy ? *service.proxy : Proxy{});
  }
  if (service.connect_native) json["Connect"]["Native"] = true;
  if (profile == Profile::v1_7) return json;

  json["Datacenter"] = datacenter_name;
  if (!service.socket_path.empty()) json["SocketPath"] = service.socket_path;
  if (service.locality)
    json["Locality"] = {{"Region", service.locality->region}, {"Zone", service.locality->zone}};
  for (const auto& port : service.ports) {
    json["Ports"].push_back({{"Name", port.name}, {"Port", port.port}, {"Default", port.is_default}});
  }
  return json;
}

Json encode_catalog_service(const Service& service) {
  auto json = encode_service(service, Profile::current);
  json.erase("Datacenter");
  if (service.meta.empty()) json["Meta"] = nullptr;
  if (!json.contains("Proxy")) json["Proxy"] = encode_proxy({});
  json.emplace("Connect", Json::object());
  return json;
}

Json encode_check(const ListedCheck& check, Profile profile) {
  const auto& state = check.state;
  Json json{{"Node", state.node.str()},
            {"CheckID", state.id.str()},
            {"Name", state.name},
            {"Status", to_word(state.health)},
            {"Notes", state.notes},
            {"Output", state.output},
            {"ServiceID", state.service.str()},
            {"ServiceName", check.service_name},
            {"ServiceTags", check.service_tags},
            {"Type", state.type},
            {"Definition", Json::object()}};
  if (profile == Profile::v1_7) return json;
  const auto shown = [](Duration duration) {
    return duration == Duration::zero() ? "" : format_duration(duration);
  };
  json.update({{"Interval", shown(check.interval)}, {"Timeout", shown(check.timeout)}, {"ExposedPort", 0}});
  return json;
}

Json encode_node(const NodeName& node) {
  return {{"ID", ""},
          {"Node", node.str()},
          {"Address", agent_address},
          {"Datacenter", datacenter_name},
          {"TaggedAddresses", nullptr},
          {"Meta", Json::object()},
          {"CreateIndex", 1},
          {"ModifyIndex", 1}};
}

Json encode_self(const NodeName& node, Profile profile) {
  return {{"Config",
           {{"NodeName", node.str()},
            {"Datacenter", datacenter_name},
            {"Version", version_of(profile)},
            {"Server", false}}},
          {"Member", {{"Name", node.str()}, {"Addr", agent_address}}}};
}

Json keyed_by(const char* key, const Json& items) {
  auto object = Json::object();
  for (const auto& item : items) object[item.at(key).get<std::string>()] = item;
  return object;
}

Json service_specimen() {
  return encode_catalog_service({.tagged_addresses = {{"", {}}}, .kind = ServiceKind::connect_proxy});
}

Json check_specimen() { return encode_check({}, Profile::current); }

}  // namespace consul_sync::mocks
