#include "front/reads.h"

#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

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

http::Reply list_reply(const Json& json, bool hides_some) {
  auto reply = json_reply(json);
  if (hides_some) reply.headers["x-consul-results-filtered-by-acls"] = "true";
  return reply;
}

}  // namespace

Answer<http::Reply> self(const Api& api, const Query& /*query*/) {
  return api.self().map([&](const NodeName& node) { return json_reply(encode_self(node, profile_of(api))); });
}

Answer<http::Reply> services(const Api& api, const Query& query) {
  auto items = Json::array();
  for (const auto* held : api.services()) items.push_back(encode_service(*held, profile_of(api)));
  const bool hides_some = api.reports_filtering(items.size(), api.node().local.services().size());
  return filtered(std::move(items), query.get("filter"), service_specimen()).map([&](const Json& kept) {
    return list_reply(keyed_by("ID", kept), hides_some);
  });
}

Answer<http::Reply> checks(const Api& api, const Query& query) {
  auto items = Json::array();
  for (const auto* held : api.checks())
    items.push_back(encode_check(ListedCheck::of(*held), profile_of(api)));
  const bool hides_some = api.reports_filtering(items.size(), api.node().local.checks().size());
  return filtered(std::move(items), query.get("filter"), check_specimen()).map([&](const Json& kept) {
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

}  // namespace reads
}  // namespace consul_sync::mocks
