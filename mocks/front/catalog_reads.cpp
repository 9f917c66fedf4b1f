#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "front/encode.h"
#include "front/filter.h"
#include "front/reads.h"
#include "servers/datacenter.h"

namespace consul_sync::mocks::reads {
namespace {

/// A node with those of its entries that the caller may read.
struct ListedNode {
  Json node;
  Json services = Json::array();
  Json checks = Json::array();
};

struct CatalogListing {
  std::vector<ListedNode> nodes;  ///< Sorted by name.
  // Each of these grows whenever its entries may have changed.
  std::uint64_t services_index{};
  std::uint64_t checks_index{};
};

/// Which entries a route needs. Encoding the others would make each blocking query slow on a large agent.
struct Scope {
  std::optional<std::string> node{};
  std::optional<std::string> service_name{};
  bool services{true};
  bool checks{true};

  [[nodiscard]] bool has_node(const std::string& name) const {
    return !node || lowercase(*node) == lowercase(name);
  }
  [[nodiscard]] bool has_service(const std::string& name) const {
    return !service_name || lowercase(*service_name) == lowercase(name);
  }
  [[nodiscard]] bool has_check_of(const std::string& name) const { return name.empty() || has_service(name); }
};

ListedNode agent_node(const Api& api, const CatalogView& view, const Scope& scope) {
  const auto& options = api.node().options;
  ListedNode listed;
  listed.node = encode_node(options.node);
  for (const auto* service : view.services) {
    if (scope.services && scope.has_service(service->name))
      listed.services.push_back(encode_catalog_service(*service));
  }
  for (const auto& check : view.checks) {
    if (scope.checks && scope.has_check_of(check.service_name))
      listed.checks.push_back(encode_check(check, options.profile));
  }
  return listed;
}

ListedNode external_node(const Api& api, const Json& node, const Scope& scope) {
  const auto& servers = *api.node().datacenter;
  ListedNode listed;
  listed.node = node;
  listed.node["Datacenter"] = datacenter_name;
  for (const auto& service : servers.services_on(node.at("Node"), api.caller())) {
    if (scope.has_service(service.at("Service"))) listed.services.push_back(service);
  }
  for (const auto& check : servers.checks_on(node.at("Node"), api.caller())) {
    if (scope.has_check_of(check.at("ServiceName"))) listed.checks.push_back(check);
  }
  return listed;
}

bool has_node_meta(const Json& node, const Query& query) {
  return std::ranges::all_of(http::query_values(query.request, "node-meta"), [&](const std::string& pair) {
    const auto colon = pair.find(':');
    const auto& meta = node.at("Meta");
    const auto value = meta.find(pair.substr(0, colon));
    return value != meta.end() && *value == (colon == std::string::npos ? "" : pair.substr(colon + 1));
  });
}

bool has_tags(const Json& service, const Query& query) {
  std::set<std::string> held;
  for (const auto& tag : service.at("Tags")) held.insert(lowercase(tag.get<std::string>()));
  return std::ranges::all_of(http::query_values(query.request, "tag"),
                             [&](const std::string& tag) { return held.contains(lowercase(tag)); });
}

/// Gathers the agent's node and the external nodes, and applies `?node-meta`.
Answer<CatalogListing> list_catalog(const Api& api, const Query& query, const Scope& scope) {
  if (scope.node == "") return refuse(400, "Missing node name");
  if (scope.service_name == "") return refuse(400, "Missing service name");
  const auto& own_name = api.node().options.node;
  return api.catalog(own_name).map([&](const CatalogView& view) {
    CatalogListing listing{{}, view.services_index, view.checks_index};
    if (view.shows_node && scope.has_node(own_name.str()))
      listing.nodes.push_back(agent_node(api, view, scope));
    if (const auto& servers = api.node().datacenter;
        servers && !(scope.node && scope.has_node(own_name.str()))) {
      listing.services_index += servers->store().index();
      listing.checks_index += servers->store().index();
      for (const auto& [key, node] : servers->store().nodes()) {
        if (view.shows_node && scope.has_node(key.first))
          listing.nodes.push_back(external_node(api, node, scope));
      }
    }
    std::erase_if(listing.nodes,
                  [&](const ListedNode& listed) { return !has_node_meta(listed.node, query); });
    std::ranges::sort(listing.nodes, {}, [](const ListedNode& listed) {
      return lowercase(listed.node.at("Node").get<std::string>());
    });
    return listing;
  });
}

http::Reply indexed_reply(const Json& json, std::uint64_t index) {
  auto reply = json_reply(json);
  reply.headers.insert({{"x-consul-index", std::to_string(index)},
                        {"x-consul-knownleader", "true"},
                        {"x-consul-lastcontact", "0"}});
  return reply;
}

Answer<http::Reply> filtered_reply(Json items, const Query& query, const Json& specimen,
                                   std::uint64_t index) {
  return filtered(std::move(items), query.get("filter"), specimen).map([&](const Json& kept) {
    return indexed_reply(kept, index);
  });
}

Answer<http::Reply> node_services(const Api& api, const Query& query, bool as_list) {
  const auto listing = list_catalog(api, query, {.node = query.id, .checks = false});
  if (!listing) return refuse(listing.error());
  if (listing->nodes.empty()) {
    return indexed_reply(as_list ? Json{{"Node", nullptr}, {"Services", nullptr}} : Json{},
                         listing->services_index);
  }
  const auto& listed = listing->nodes.front();
  return filtered(listed.services, query.get("filter"), service_specimen()).map([&](const Json& kept) {
    return indexed_reply({{"Node", listed.node}, {"Services", as_list ? kept : keyed_by("ID", kept)}},
                         listing->services_index);
  });
}

template <class Keeps>
Answer<http::Reply> checks_where(const Api& api, const Query& query, const Scope& scope, const Keeps& keeps) {
  return list_catalog(api, query, scope).and_then([&](const CatalogListing& listing) {
    auto items = Json::array();
    for (const auto& listed : listing.nodes) {
      for (const auto& check : listed.checks) {
        if (keeps(check)) items.push_back(check);
      }
    }
    return filtered_reply(std::move(items), query, check_specimen(), listing.checks_index);
  });
}

/// `/v1/catalog/service` has the fields of a node and of a service side by side.
Json flattened(Json node, const Json& service) {
  node["NodeMeta"] = node["Meta"];
  node.erase("Meta");
  node.update({{"ServiceName", service.at("Service")}, {"ServiceKind", service.value("Kind", "")}});
  for (const std::string key : {"ID", "Tags", "Address", "TaggedAddresses", "Weights", "Meta", "Port",
                                "EnableTagOverride", "Proxy", "Connect"}) {
    if (service.contains(key)) node["Service" + key] = service.at(key);
  }
  if (node["ServiceTags"].is_null()) node["ServiceTags"] = Json::array();
  if (node["ServiceMeta"].is_null()) node["ServiceMeta"] = Json::object();
  return node;
}

/// The service's checks and those of its node.
Json checks_that_count_for(const Json& service, const ListedNode& listed) {
  auto its_checks = Json::array();
  const auto id = lowercase(service.at("ID").get<std::string>());
  for (const auto& check : listed.checks) {
    const auto owner = lowercase(check.at("ServiceID").get<std::string>());
    if (owner.empty() || owner == id) its_checks.push_back(check);
  }
  return its_checks;
}

bool all_pass(const Json& its_checks) {
  return std::all_of(its_checks.begin(), its_checks.end(),
                     [](const Json& check) { return check.at("Status") == "passing"; });
}

}  // namespace

Answer<http::Reply> catalog_nodes(const Api& api, const Query& query) {
  return list_catalog(api, query, {.services = false, .checks = false})
      .and_then([&](const CatalogListing& listing) {
        auto items = Json::array();
        for (const auto& listed : listing.nodes) items.push_back(listed.node);
        return filtered_reply(std::move(items), query, encode_node({}), listing.services_index);
      });
}

Answer<http::Reply> catalog_node(const Api& api, const Query& query) {
  return node_services(api, query, false);
}

Answer<http::Reply> catalog_node_services(const Api& api, const Query& query) {
  return node_services(api, query, true);
}

Answer<http::Reply> catalog_services(const Api& api, const Query& query) {
  return list_catalog(api, query, {.checks = false}).map([&](const CatalogListing& listing) {
    std::map<std::string, std::set<std::string>> tags_by_name;
    for (const auto& listed : listing.nodes) {
      for (const auto& instance : listed.services) {
        auto& tags = tags_by_name[instance.at("Service").get<std::string>()];
        for (const auto& tag : instance.at("Tags")) tags.insert(tag.get<std::string>());
      }
    }
    return indexed_reply(tags_by_name, listing.services_index);
  });
}

Answer<http::Reply> catalog_service(const Api& api, const Query& query) {
  const auto listing = list_catalog(api, query, {.service_name = query.id, .checks = false});
  if (!listing) return refuse(listing.error());
  auto items = Json::array();
  for (const auto& listed : listing->nodes) {
    for (const auto& instance : listed.services) {
      if (has_tags(instance, query)) items.push_back(flattened(listed.node, instance));
    }
  }
  return filtered_reply(std::move(items), query, flattened(encode_node({}), service_specimen()),
                        listing->services_index);
}

Answer<http::Reply> node_health(const Api& api, const Query& query) {
  return checks_where(api, query, {.node = query.id, .services = false}, [](const Json&) { return true; });
}

Answer<http::Reply> name_checks(const Api& api, const Query& query) {
  return checks_where(api, query, {.service_name = query.id, .services = false},
                      [](const Json& check) { return !check.value("ServiceID", "").empty(); });
}

Answer<http::Reply> checks_in_state(const Api& api, const Query& query) {
  if (query.id.empty()) return refuse(400, "Missing check state");
  return checks_where(api, query, {.services = false},
                      [&](const Json& check) { return query.id == "any" || check.at("Status") == query.id; });
}

Answer<http::Reply> name_health(const Api& api, const Query& query) {
  const auto only_passing = query.get("passing").empty() ? std::optional{query.has("passing")}
                                                         : parse_go_bool(query.get("passing"));
  if (!only_passing) return refuse(400, "Invalid value for ?passing");
  const auto listing = list_catalog(api, query, {.service_name = query.id});
  if (!listing) return refuse(listing.error());
  auto items = Json::array();
  for (const auto& listed : listing->nodes) {
    for (const auto& instance : listed.services) {
      const auto its_checks = checks_that_count_for(instance, listed);
      if (has_tags(instance, query) && (!*only_passing || all_pass(its_checks)))
        items.push_back({{"Node", listed.node}, {"Service", instance}, {"Checks", its_checks}});
    }
  }
  const Json specimen{{"Node", nullptr}, {"Service", nullptr}, {"Checks", nullptr}};
  return filtered_reply(std::move(items), query, specimen, listing->services_index + listing->checks_index);
}

Answer<http::Reply> leader(const Api& api, const Query& /*query*/) {
  if (!api.node().has_servers()) return refuse(500, "No known Consul servers");
  return json_reply("127.0.0.1:8300");
}

}  // namespace consul_sync::mocks::reads
