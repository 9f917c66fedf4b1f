#include "front/reads.h"

#include <algorithm>
#include <set>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "front/encode.h"
#include "front/filter.h"
#include "model/ids.h"
#include "model/words.h"

namespace consul_sync::mocks {

http::Reply json_reply(const Json& json, int status) {
  return {status,
          json.dump(-1, ' ', false, Json::error_handler_t::replace),
          {{"content-type", "application/json"}}};
}

namespace reads {
namespace {

Profile profile_of(const Api& api) { return api.node().options.profile; }

Answer<Json> filtered(Json items, const Query& query, const Json& specimen) {
  return parse_filter(query.get("filter"), specimen).map([&](const Filter& keeps) {
    std::erase_if(items.get_ref<Json::array_t&>(), [&](const Json& item) { return !keeps(item); });
    return std::move(items);
  });
}

Answer<Json> filtered_services(Json items, const Query& query) {
  const Service specimen{.tagged_addresses = {{"", {}}}, .kind = ServiceKind::connect_proxy};
  return filtered(std::move(items), query, encode_catalog_service(specimen));
}

Answer<Json> filtered_checks(Json items, const Query& query) {
  return filtered(std::move(items), query, encode_check({}, Profile::current));
}

Json keyed_by(const char* key, const Json& items) {
  auto object = Json::object();
  for (const auto& item : items) object[item.at(key).get<std::string>()] = item;
  return object;
}

http::Reply list_reply(const Json& json, bool hides_some) {
  auto reply = json_reply(json);
  if (hides_some) reply.headers["x-consul-results-filtered-by-acls"] = "true";
  return reply;
}

http::Reply indexed_reply(const Json& json, std::uint64_t index) {
  auto reply = json_reply(json);
  reply.headers["x-consul-index"] = std::to_string(index);
  return reply;
}

Answer<CatalogView> view_of_node(const Api& api, const Query& query) {
  if (query.id.empty()) return refuse(400, "Missing node name");
  return api.catalog(query.id);
}

Answer<http::Reply> node_services(const Api& api, const Query& query, bool as_list) {
  const auto view = view_of_node(api, query);
  if (!view) return refuse(view.error());
  auto items = Json::array();
  for (const auto* listed : view->services) items.push_back(encode_catalog_service(*listed));
  return filtered_services(std::move(items), query).map([&](const Json& kept) {
    auto json = as_list ? Json{{"Node", nullptr}, {"Services", nullptr}} : Json{};
    if (view->shows_node) {
      json = {{"Node", encode_node(api.node().options.node)},
              {"Services", as_list ? kept : keyed_by("ID", kept)}};
    }
    return indexed_reply(json, view->services_index);
  });
}

}  // namespace

Answer<http::Reply> self(const Api& api, const Query& /*query*/) {
  return api.self().map([&](const NodeName& node) { return json_reply(encode_self(node, profile_of(api))); });
}

Answer<http::Reply> services(const Api& api, const Query& query) {
  auto items = Json::array();
  for (const auto* held : api.services()) items.push_back(encode_service(*held, profile_of(api)));
  const bool hides_some = api.reports_filtering(items.size(), api.node().local.services().size());
  return filtered_services(std::move(items), query).map([&](const Json& kept) {
    return list_reply(keyed_by("ID", kept), hides_some);
  });
}

Answer<http::Reply> checks(const Api& api, const Query& query) {
  auto items = Json::array();
  for (const auto* held : api.checks())
    items.push_back(encode_check(ListedCheck::of(*held), profile_of(api)));
  const bool hides_some = api.reports_filtering(items.size(), api.node().local.checks().size());
  return filtered_checks(std::move(items), query).map([&](const Json& kept) {
    return list_reply(keyed_by("CheckID", kept), hides_some);
  });
}

Answer<http::Reply> service(const Api& api, const Query& query) {
  return api.service(query.id).map([&](const Service* held) {
    auto json = encode_service(*held, profile_of(api));
    const auto hash = hash_of({json_reply(json).body});
    json["ContentHash"] = hash;
    auto reply = json_reply(json);
    reply.headers["x-consul-contenthash"] = hash;
    return reply;
  });
}

Answer<http::Reply> service_health(const Api& api, const Query& query) {
  const auto held = api.service(query.id);
  if (!held && held.error().status != 404) return refuse(held.error());
  if (!held)
    return json_reply({{"AggregatedStatus", "critical"}, {"Service", nullptr}, {"Checks", nullptr}}, 404);

  const auto& local = api.node().local;
  const auto health = std::max(local.health_of(query.id), local.health_of({}));
  Json json{{"AggregatedStatus", to_word(health)}, {"Service", encode_service(**held, profile_of(api))}};
  auto& listed = json["Checks"] = Json::array();
  for (const auto& [id, check] : local.checks()) {
    if (!check.state.service.empty() && check.state.service != query.id) continue;
    listed.push_back(encode_check(ListedCheck::of(check), profile_of(api)));
    if (check.state.type == "maintenance") json["AggregatedStatus"] = "maintenance";
  }
  if (health == Health::passing) return json_reply(json);
  return json_reply(json, health == Health::warning ? 429 : 503);
}

Answer<http::Reply> named_services_health(const Api& api, const Query& query) {
  if (!api.may_read(query.id)) return refuse(403, "Permission denied");
  auto instances = Json::array();
  int worst = 200;
  for (const auto* held : api.services()) {
    if (held->name != query.id) continue;
    const auto reply = service_health(api, {query.request, held->id.str()}).value();
    instances.push_back(Json::parse(reply.body));
    worst = std::max(worst, reply.status);
  }
  return json_reply(instances, instances.empty() ? 404 : worst);
}

Answer<http::Reply> catalog_node(const Api& api, const Query& query) {
  return node_services(api, query, false);
}

Answer<http::Reply> catalog_node_services(const Api& api, const Query& query) {
  return node_services(api, query, true);
}

Answer<http::Reply> catalog_services(const Api& api, const Query& /*query*/) {
  return api.catalog(api.node().options.node).map([&](const CatalogView& view) {
    std::map<std::string, std::set<std::string>> tags_by_name;
    for (const auto& [key, listed] : api.node().catalog.services()) {
      const auto& held = *listed.service;
      if (api.may_read(held.name)) tags_by_name[held.name].insert(held.tags.begin(), held.tags.end());
    }
    return indexed_reply(tags_by_name, view.services_index);
  });
}

Answer<http::Reply> node_health(const Api& api, const Query& query) {
  const auto view = view_of_node(api, query);
  if (!view) return refuse(view.error());
  auto items = Json::array();
  for (const auto& check : view->checks) items.push_back(encode_check(check, profile_of(api)));
  return filtered_checks(std::move(items), query).map([&](const Json& kept) {
    return indexed_reply(kept, view->checks_index);
  });
}

Answer<http::Reply> name_health(const Api& api, const Query& query) {
  if (query.has("filter") || query.has("tag")) return refuse(500, "the fake agent cannot filter this route");
  const auto& node = api.node().options.node;
  const bool only_passing = query.has("passing") && query.get("passing") != "false";
  return api.catalog(node).map([&](const CatalogView& view) {
    auto instances = Json::array();
    for (const auto* listed : view.services) {
      if (lowercase(listed->name) != lowercase(query.id)) continue;
      auto its_checks = Json::array();
      bool passing = true;
      for (const auto& check : view.checks) {
        if (!check.state.service.empty() && check.state.service != listed->id) continue;
        its_checks.push_back(encode_check(check, profile_of(api)));
        passing &= check.state.health == Health::passing;
      }
      if (only_passing && !passing) continue;
      instances.push_back({{"Node", encode_node(node)},
                           {"Service", encode_catalog_service(*listed)},
                           {"Checks", its_checks}});
    }
    return indexed_reply(instances, view.services_index + view.checks_index);
  });
}

}  // namespace reads
}  // namespace consul_sync::mocks
