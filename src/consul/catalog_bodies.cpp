#include "consul/catalog_bodies.h"

#include <fmt/format.h>

#include "base/http_url.h"
#include "base/overloaded.h"
#include "model/canonical_json.h"
#include "model/external.h"

namespace consul_sync::consul {
namespace {

using canonical::Object;

void put_tls(Object& definition, const ProbeTls& tls) {
  definition.put("TLSSkipVerify", tls.skip_verify).put("TLSServerName", tls.server_name);
}

std::string definition_of(const Check& check, bool for_esm) {
  Object definition;
  if (const auto* http = std::get_if<HttpProbe>(&check.probe)) {
    definition.put("HTTP", for_esm ? http->url : HttpUrl::parse(http->url).value().str());
    put_tls(definition.put("Method", http->method), http->tls);
    if (for_esm) definition.put("Header", http->headers).put("Body", http->body);
  }
  if (const auto* tcp = std::get_if<TcpProbe>(&check.probe)) {
    definition.put("TCP", tcp->target).put("TCPUseTLS", tcp->use_tls);
    if (tcp->use_tls) put_tls(definition, tcp->tls);
  }
  if (const auto* grpc = std::get_if<GrpcProbe>(&check.probe)) {
    definition.put("GRPC", grpc->target).put("GRPCUseTLS", grpc->use_tls);
    if (grpc->use_tls) put_tls(definition, grpc->tls);
  }
  if (for_esm) definition.put("DeregisterCriticalServiceAfter", check.deregister_critical_after);
  return definition.put("Interval", check.interval).put("Timeout", check.timeout).text();
}

Object object_of(const NodeEntry& entry, Object::Key meta_key) {
  const auto& node = entry.node;
  Object object;
  object.always("Node", node.name).always("Address", node.address).put("ID", entry.id);
  object.put(meta_key, node.meta).put("TaggedAddresses", node.tagged_addresses);
  return object;
}

Object object_of(const Service& service, const ServiceId& id) {
  Object object;
  object.always("ID", id).always("Service", service.name).always("Weights", service.weights);
  object.put("Address", service.address).put("Port", service.port).put("Tags", service.tags);
  object.put("Meta", service.meta).put("EnableTagOverride", service.enable_tag_override);
  return object;
}

Object object_of(const CheckEntry& entry) {
  const auto& check = entry.state;
  Object object;
  object.always("Node", check.node).always("CheckID", check.id).always("Name", check.name);
  object.always("Status", check.health)
      .always("ServiceID", check.service)
      .always("ServiceName", entry.service_name);
  object.put("Notes", check.notes)
      .put("Output", check.output)
      .put("Definition", canonical::Json{entry.definition});
  return object;
}

}  // namespace

CheckEntry entry_of(const Check& check, const Service& service, bool for_esm) {
  const auto& node = service.node->name;
  return {.state = {.id = external::plain(node, check.id),
                    .service = external::plain(service.id),
                    // An agent gives a check with no name the same one.
                    .name = check.name.empty() ? fmt::format("Service '{}' check", service.name) : check.name,
                    .notes = check.notes,
                    .node = node},
          .service_name = service.name,
          .definition = definition_of(check, for_esm)};
}

std::string operation_json(const Operation& operation) {
  const auto* verb = operation.verb == Operation::Verb::write ? "cas" : "delete-cas";
  Object all;
  const auto add = [&](const char* kind, Object entry, Index index) {
    all.always({kind, "Verb"}, verb).always({kind, kind}, entry.put("ModifyIndex", index));
  };
  std::visit(Overloaded{[&](const NodeEntry& entry) { add("Node", object_of(entry, "Meta"), entry.index); },
                        [&](const ServiceEntry& entry) {
                          add("Service", object_of(entry.service, entry.service.id), entry.index);
                          all.always({"Service", "Node"}, entry.node);
                        },
                        [&](const CheckEntry& entry) { add("Check", object_of(entry), entry.index); }},
             operation.entry);
  return all.text();
}

std::string fence_json(const Fence& fence) {
  Object check;
  check.always("Verb", "check-session").always("Key", fence.key).always("Session", fence.session);
  return Object{}.always("KV", check).text();
}

std::string catalog_register_body(const Service& service) {
  std::vector<Object> checks;
  for (const auto& check : service.checks) {
    auto entry = entry_of(check, service, external::asks_for_esm(service.node->meta));
    entry.state.health = check.initial_status.value_or(Health::critical);
    checks.push_back(object_of(entry));
  }
  auto body = object_of(NodeEntry{*service.node}, "NodeMeta");
  body.put("SkipNodeUpdate", service.node->skip_update).put("Datacenter", service.node->datacenter);
  return body.always("Service", object_of(service, external::plain(service.id))).put("Checks", checks).text();
}

}  // namespace consul_sync::consul
