#include "servers/datacenter.h"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/encodings.h"
#include "front/encode.h"
#include "front/query.h"
#include "servers/body.h"
#include "servers/transaction.h"

namespace consul_sync::mocks {
namespace {

/// Returns the node's entries that the caller may read. `name_key` is the key of an entry's service name.
Store::Json readable(const Store::Table& table, const std::string& node, const char* name_key,
                     const Caller& caller) {
  auto entries = Store::on_node(table, node);
  std::erase_if(entries.get_ref<Store::Json::array_t&>(), [&](const Store::Json& entry) {
    return !caller.may_on_node(Access::read) || !caller.may_on_check(Access::read, entry.at(name_key));
  });
  return entries;
}

}  // namespace

struct Datacenter::Route {
  std::string_view method;
  std::string_view path;  // A path that ends in a slash is a prefix.
  Answer<http::Reply> (Datacenter::*serve)(const Asked&);
};

std::span<const Datacenter::Route> Datacenter::routes() {
  static constexpr auto all = std::to_array<Route>({
      {"GET", "/v1/catalog/datacenters", &Datacenter::list_datacenters},
      {"GET", "/v1/catalog/nodes", &Datacenter::list_nodes},
      {"GET", "/v1/internal/ui/nodes", &Datacenter::dump_nodes},
      {"PUT", "/v1/catalog/register", &Datacenter::register_entries},
      {"PUT", "/v1/catalog/deregister", &Datacenter::deregister_entry},
      {"PUT", "/v1/txn", &Datacenter::transact},
      {"PUT", "/v1/session/create", &Datacenter::create_session},
      {"PUT", "/v1/session/renew/", &Datacenter::renew_session},
      {"PUT", "/v1/session/destroy/", &Datacenter::destroy_session},
      {"GET", "/v1/kv/", &Datacenter::read_key},
      {"PUT", "/v1/kv/", &Datacenter::lock_key},
  });
  return all;
}

const Datacenter::Route* Datacenter::route_of(const http::Request& request) {
  const auto all = routes();
  const auto found = std::ranges::find_if(all, [&](const Route& route) {
    return route.method == request.method &&
           (route.path.ends_with('/') ? request.path.starts_with(route.path) : request.path == route.path);
  });
  return found == all.end() ? nullptr : &*found;
}

Store::Json Datacenter::services_on(const std::string& node, const Caller& caller) const {
  return readable(store_.services(), node, "Service", caller);
}

Store::Json Datacenter::checks_on(const std::string& node, const Caller& caller) const {
  return readable(store_.checks(), node, "ServiceName", caller);
}

Answer<> Datacenter::check_is_external(const std::string& node) const {
  if (Store::key_of(node) != Store::key_of(agent_node_.str())) return {};
  return not_modelled("a write to its own node through the catalog");
}

Answer<http::Reply> Datacenter::serve(const http::Request& request, const Caller& caller, TimePoint now) {
  locks_.advance_to(now);
  const auto* route = route_of(request);
  if (route == nullptr) return refuse(404);
  try {
    return (this->*route->serve)({request, caller, request.path.substr(route->path.size())})
        .map([&](http::Reply&& reply) {
          reply.headers["x-consul-index"] = std::to_string(store_.index());
          return std::move(reply);
        });
  } catch (const Store::Json::exception& error) {
    return refuse(400, std::string{"Request decode failed: "} + error.what());
  }
}

Answer<http::Reply> Datacenter::list_datacenters(const Asked& /*asked*/) {
  return json_reply(Store::Json::array({datacenter_name}));
}

Answer<http::Reply> Datacenter::list_nodes(const Asked& asked) {
  auto nodes = Store::Json::array();
  if (!asked.caller.may_on_node(Access::read)) return json_reply(nodes);
  nodes.push_back({{"Node", agent_node_.str()}, {"Address", agent_address}, {"ModifyIndex", 1}});
  for (const auto& [key, node] : store_.nodes()) nodes.push_back(node);
  return json_reply(nodes);
}

Answer<http::Reply> Datacenter::dump_nodes(const Asked& asked) {
  constexpr auto only_filter = R"(not (Checks.CheckID == "serfHealth"))";
  if (http::value_of(asked.request.query, "filter") != only_filter) {
    return not_modelled(fmt::format("a dump of nodes without the filter {}", only_filter));
  }
  auto nodes = Store::Json::array();
  if (!asked.caller.may_on_node(Access::read)) return json_reply(nodes);
  for (const auto& [key, node] : store_.nodes()) {
    auto& dumped = nodes.emplace_back(node);
    dumped.erase("CreateIndex");
    dumped.erase("ModifyIndex");
    // From 1.16.1 the dump adds this to each node that has the address of an agent. The store does not have
    // it.
    if (profile_ == Profile::current && node.at("Address") == agent_address)
      dumped["Meta"].emplace("consul-version", version_of(profile_));
    dumped["Services"] = services_on(key.first, asked.caller);
    dumped["Checks"] = checks_on(key.first, asked.caller);
  }
  return json_reply(nodes);
}

Answer<http::Reply> Datacenter::register_entries(const Asked& asked) {
  auto body = parse_catalog_body(asked.request.body);
  const std::string node = body.at("Node");
  if (const auto external = check_is_external(node); !external) return refuse(external.error());
  const bool writes_node =
      !body.value("SkipNodeUpdate", false) || !store_.nodes().contains(Store::key_of(node));
  const auto service = body["Service"];
  if ((writes_node && !asked.caller.may_on_node(Access::write)) ||
      (!service.is_null() && !asked.caller.may_on_service(Access::write, service.at("Service"))))
    return refuse(403, "Permission denied");

  auto changed = store_;
  changed.begin_write();
  body["Meta"] = body["NodeMeta"];
  if (writes_node) changed.put_node(body);
  if (const auto stored = service.is_null() ? Answer<Store::Json>{} : changed.put_service(node, service);
      !stored)
    return refuse(stored.error());
  if (body.contains("Check")) body["Checks"].push_back(body["Check"]);
  for (auto check : body["Checks"]) {
    check["Node"] = node;
    if (const auto stored = changed.put_check(check); !stored) return refuse(stored.error());
  }
  store_ = std::move(changed);
  return json_reply(true);
}

Answer<http::Reply> Datacenter::deregister_entry(const Asked& asked) {
  const auto body = parse_catalog_body(asked.request.body);
  const std::string node = body.at("Node");
  if (const auto external = check_is_external(node); !external) return refuse(external.error());
  const auto service = Store::key_of(node, body.value("ServiceID", ""));
  const auto check = Store::key_of(node, body.value("CheckID", ""));
  const bool may_write_service =
      store_.services().contains(service) &&
      asked.caller.may_on_service(Access::write, store_.services().at(service).at("Service"));
  if (!may_write_service && !asked.caller.may_on_node(Access::write)) return refuse(403, "Permission denied");
  store_.begin_write();
  if (!service.second.empty()) {
    store_.erase_service(service);
  } else if (!check.second.empty()) {
    store_.erase_check(check);
  } else {
    store_.erase_node(Store::key_of(node));
  }
  return json_reply(true);
}

Answer<http::Reply> Datacenter::transact(const Asked& asked) {
  return run_transaction(asked.request.body, profile_, asked.caller, locks_, store_);
}

Answer<http::Reply> Datacenter::create_session(const Asked& asked) {
  using namespace std::chrono_literals;
  const auto body =
      asked.request.body.empty() ? Store::Json::object() : parse_catalog_body(asked.request.body);
  if (body.value("Behavior", "") == "delete") return not_modelled("a session that deletes its keys");
  const auto ttl = parse_duration(body.value("TTL", "0"));
  const auto lock_delay = parse_duration(body.value("LockDelay", "15s"));
  if (!ttl || !lock_delay) return refuse(400, "Request decode failed: a duration is invalid");
  if (*ttl != 0s && (*ttl < 10s || *ttl > 24h))
    return refuse(500, "Invalid Session TTL, must be between [10s=24h0m0s]");
  return json_reply({{"ID", locks_.create_session(*ttl, std::min<Duration>(*lock_delay, 1min))}});
}

Answer<http::Reply> Datacenter::renew_session(const Asked& asked) {
  if (!locks_.has_session(asked.rest))
    return refuse(404, fmt::format("Session id '{}' not found", asked.rest));
  locks_.renew(asked.rest);
  return json_reply(Store::Json::array({{{"ID", asked.rest}}}));
}

Answer<http::Reply> Datacenter::destroy_session(const Asked& asked) {
  locks_.destroy(asked.rest);
  return json_reply(true);
}

Answer<http::Reply> Datacenter::read_key(const Asked& asked) {
  const auto* entry = locks_.find(asked.rest);
  if (entry == nullptr) return refuse(404);
  Store::Json json{{"Key", asked.rest},
                   {"Value", entry->value.empty() ? Store::Json{} : Store::Json(to_base64(entry->value))}};
  if (!entry->session.empty()) json["Session"] = entry->session;
  return json_reply(Store::Json::array({json}));
}

Answer<http::Reply> Datacenter::lock_key(const Asked& asked) {
  const auto& query = asked.request.query;
  if (query.contains("release"))
    return json_reply(locks_.release(asked.rest, query.at("release"), asked.request.body));
  if (!query.contains("acquire")) return not_modelled("a write of a key without acquire or release");
  if (!locks_.has_session(query.at("acquire"))) return refuse(500, "invalid session");
  return json_reply(locks_.acquire(asked.rest, query.at("acquire"), asked.request.body));
}

}  // namespace consul_sync::mocks
