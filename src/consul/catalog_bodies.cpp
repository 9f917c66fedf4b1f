#include "consul/catalog_bodies.h"

#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/http_url.h"
#include "base/overloaded.h"
#include "model/canonical_json.h"
#include "model/external.h"
#include "model/words.h"

namespace consul_sync::consul {
namespace {

using Members = std::vector<canonical::Member>;

canonical::Json json_of(const std::string& text) { return canonical::string(text); }
canonical::Json json_of(const std::vector<std::string>& texts) {
  return canonical::array(texts, canonical::string);
}
canonical::Json json_of(std::integral auto number) { return {fmt::to_string(number)}; }
canonical::Json json_of(Duration duration) { return canonical::string(format_duration(duration)); }

template <class Value>
canonical::Json json_of(const std::map<std::string, Value>& pairs) {
  Members members;
  for (const auto& [key, value] : pairs) members.push_back({key, json_of(value)});
  return canonical::object(members);
}

template <class Value>
void add_if_set(Members& members, std::string_view key, const Value& value) {
  if (value != Value{}) members.push_back({key, json_of(value)});
}

void add_tls(Members& members, const ProbeTls& tls) {
  add_if_set(members, "TLSSkipVerify", tls.skip_verify);
  add_if_set(members, "TLSServerName", tls.server_name);
}

std::string definition_of(const Check& check, bool for_esm) {
  Members members;
  if (const auto* http = std::get_if<HttpProbe>(&check.probe)) {
    add_if_set(members, "HTTP", for_esm ? http->url : HttpUrl::parse(http->url).value().str());
    add_if_set(members, "Method", http->method);
    add_tls(members, http->tls);
    if (for_esm) add_if_set(members, "Header", http->headers);
    if (for_esm) add_if_set(members, "Body", http->body);
  }
  if (const auto* tcp = std::get_if<TcpProbe>(&check.probe)) {
    add_if_set(members, "TCP", tcp->target);
    add_if_set(members, "TCPUseTLS", tcp->use_tls);
    if (tcp->use_tls) add_tls(members, tcp->tls);
  }
  if (const auto* grpc = std::get_if<GrpcProbe>(&check.probe)) {
    add_if_set(members, "GRPC", grpc->target);
    add_if_set(members, "GRPCUseTLS", grpc->use_tls);
    if (grpc->use_tls) add_tls(members, grpc->tls);
  }
  add_if_set(members, "Interval", check.interval);
  add_if_set(members, "Timeout", check.timeout);
  if (for_esm) add_if_set(members, "DeregisterCriticalServiceAfter", check.deregister_critical_after);
  return canonical::object(members).text;
}

Members members_of(const NodeEntry& entry, std::string_view meta_key) {
  const auto& node = entry.node;
  Members members{{"Node", json_of(node.name.str())}, {"Address", json_of(node.address)}};
  add_if_set(members, "ID", entry.id);
  add_if_set(members, meta_key, node.meta);
  add_if_set(members, "TaggedAddresses", node.tagged_addresses);
  return members;
}

Members members_of(const Service& service, const ServiceId& id) {
  const auto& [passing, warning] = service.weights;
  Members members{
      {"ID", json_of(id.str())},
      {"Service", json_of(service.name)},
      {"Weights", canonical::object({{"Passing", json_of(passing)}, {"Warning", json_of(warning)}})}};
  add_if_set(members, "Address", service.address);
  add_if_set(members, "Port", service.port);
  add_if_set(members, "Tags", service.tags);
  add_if_set(members, "Meta", service.meta);
  add_if_set(members, "EnableTagOverride", service.enable_tag_override);
  return members;
}

Members members_of(const CheckEntry& entry) {
  const auto& check = entry.state;
  Members members{{"Node", json_of(check.node.str())},
                  {"CheckID", json_of(check.id.str())},
                  {"Name", json_of(check.name)},
                  {"Status", canonical::string(to_word(check.health))},
                  {"ServiceID", json_of(check.service.str())},
                  {"ServiceName", json_of(entry.service_name)}};
  add_if_set(members, "Notes", check.notes);
  add_if_set(members, "Output", check.output);
  if (!entry.definition.empty()) members.push_back({"Definition", {entry.definition}});
  return members;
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
  const auto wrapped = [&](std::string_view kind, Members members, Index index, Members beside = {}) {
    add_if_set(members, "ModifyIndex", index);
    beside.push_back(
        {"Verb", canonical::string(operation.verb == Operation::Verb::write ? "cas" : "delete-cas")});
    beside.push_back({kind, canonical::object(members)});
    return fmt::format(R"({{"{}":{}}})", kind, canonical::object(beside).text);
  };
  const Overloaded encode{
      [&](const NodeEntry& entry) { return wrapped("Node", members_of(entry, "Meta"), entry.index); },
      [&](const ServiceEntry& entry) {
        return wrapped("Service", members_of(entry.service, entry.service.id), entry.index,
                       {{"Node", json_of(entry.node.str())}});
      },
      [&](const CheckEntry& entry) { return wrapped("Check", members_of(entry), entry.index); }};
  return std::visit(encode, operation.entry);
}

std::string fence_json(const Fence& fence) {
  return fmt::format(R"({{"KV":{{"Verb":"check-session","Key":{},"Session":{}}}}})", json_of(fence.key).text,
                     json_of(fence.session).text);
}

std::string catalog_register_body(const Service& service) {
  auto members = members_of(NodeEntry{*service.node}, "NodeMeta");
  add_if_set(members, "SkipNodeUpdate", service.node->skip_update);
  add_if_set(members, "Datacenter", service.node->datacenter);
  members.push_back({"Service", canonical::object(members_of(service, external::plain(service.id)))});
  const auto check_json = [&](const Check& check) {
    auto entry = entry_of(check, service, external::asks_for_esm(service.node->meta));
    entry.state.health = check.initial_status.value_or(Health::critical);
    return canonical::object(members_of(entry));
  };
  if (!service.checks.empty()) members.push_back({"Checks", canonical::array(service.checks, check_json)});
  return canonical::object(members).text;
}

}  // namespace consul_sync::consul
