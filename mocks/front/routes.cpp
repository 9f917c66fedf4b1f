#include "front/routes.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "agent/router.h"
#include "agent/words.h"
#include "base/duration.h"
#include "front/decode.h"
#include "front/reads.h"
#include "http/server.h"
#include "servers/datacenter.h"

namespace consul_sync::mocks {
namespace {

/// A write that has been decoded from its request.
struct Write {
  Answer<> understood{};
  Core::Work work{};
  std::string id{};
  std::string name{};
};

Write register_service(const Query& query, Profile profile) {
  Service service;
  auto understood = decode_service(query.request.body, profile, service);
  const bool replace =
      query.has("replace-existing-checks") &&
      (query.get("replace-existing-checks").empty() || query.get("replace-existing-checks") == "true");
  return {std::move(understood),
          [service, replace](Api& api) { return api.register_service(service, replace); },
          service.id.empty() ? service.name : service.id.str(), service.name};
}

Write register_check(const Query& query, Profile profile) {
  ServiceId service;
  Check check;
  auto understood = decode_check(query.request.body, profile, service, check);
  return {std::move(understood), [service, check](Api& api) { return api.register_check(service, check); },
          check.id.empty() ? check.name : check.id.str(), service.str()};
}

Write deregister_service(const Query& query, Profile /*profile*/) {
  return {{}, [&](Api& api) { return api.deregister_service(query.id); }, query.id};
}

Write deregister_check(const Query& query, Profile /*profile*/) {
  return {{}, [&](Api& api) { return api.deregister_check(query.id); }, query.id};
}

Write update_check(const Query& query, Profile /*profile*/) {
  Health health{};
  std::string output;
  auto understood = decode_check_update(query.request.body, health, output);
  return {std::move(understood),
          [&query, health, output](Api& api) { return api.update_check(query.id, health, output); },
          query.id};
}

template <Health health>
Write mark_check(const Query& query, Profile /*profile*/) {
  return {{}, [&](Api& api) { return api.update_check(query.id, health, query.get("note")); }, query.id};
}

Write set_maintenance(const Query& query, Profile /*profile*/) {
  const auto enable = query.get("enable");
  if (query.id.empty() && query.request.path.ends_with('/')) return {refuse(400, "Missing service ID")};
  const bool on = enable == "true" || enable == "1";
  if (!on && enable != "false" && enable != "0") return {refuse(400, "Missing or invalid value for enable")};
  const auto reason = on ? std::optional{query.get("reason")} : std::nullopt;
  return {{}, [&query, reason](Api& api) { return api.set_maintenance(query.id, reason); }, query.id};
}

struct Route {
  std::string_view path;  // A path that ends in a slash is a prefix.
  Operation operation;
  reads::Read* read{};
  Write (*write)(const Query&, Profile){};

  [[nodiscard]] const char* method() const { return write != nullptr ? "PUT" : "GET"; }
};

// A request goes to the first route that matches.
constexpr auto consul_routes = std::to_array<Route>({
    {"/v1/agent/service/register", Operation::register_service, nullptr, register_service},
    {"/v1/agent/service/deregister/", Operation::deregister_service, nullptr, deregister_service},
    {"/v1/agent/service/maintenance/", Operation::set_maintenance, nullptr, set_maintenance},
    {"/v1/agent/maintenance", Operation::set_maintenance, nullptr, set_maintenance},
    {"/v1/agent/check/register", Operation::register_check, nullptr, register_check},
    {"/v1/agent/check/deregister/", Operation::deregister_check, nullptr, deregister_check},
    {"/v1/agent/check/update/", Operation::update_check, nullptr, update_check},
    {"/v1/agent/check/pass/", Operation::update_check, nullptr, mark_check<Health::passing>},
    {"/v1/agent/check/warn/", Operation::update_check, nullptr, mark_check<Health::warning>},
    {"/v1/agent/check/fail/", Operation::update_check, nullptr, mark_check<Health::critical>},
    {"/v1/agent/self", Operation::read_self, reads::self},
    {"/v1/agent/services", Operation::list_services, reads::services},
    {"/v1/agent/checks", Operation::list_checks, reads::checks},
    {"/v1/agent/service/", Operation::read_service, reads::service},
    {"/v1/agent/health/service/id/", Operation::read_service, reads::service_health},
    {"/v1/agent/health/service/name/", Operation::read_service, reads::named_services_health},
    {"/v1/catalog/node/", Operation::read_catalog, reads::catalog_node},
    {"/v1/catalog/node-services/", Operation::read_catalog, reads::catalog_node_services},
    {"/v1/catalog/services", Operation::read_catalog, reads::catalog_services},
    {"/v1/health/node/", Operation::read_catalog, reads::node_health},
    {"/v1/health/service/", Operation::read_catalog, reads::name_health},
    {"/", Operation::other},
});

const Route& route_of(const std::string& path) {
  const auto* found = std::ranges::find_if(consul_routes, [&](const Route& route) {
    return route.path.ends_with('/') ? path.starts_with(route.path) : path == route.path;
  });
  return found == consul_routes.end() ? consul_routes.back() : *found;
}

Secret token_of(const Query& query) {
  constexpr std::string_view bearer = "Bearer ";
  if (query.has("token")) return Secret{query.get("token")};
  const auto authorization = http::value_of(query.request.headers, "authorization");
  const auto header = http::value_of(query.request.headers, "x-consul-token");
  return Secret{header.empty() && authorization.starts_with(bearer) ? authorization.substr(bearer.size())
                                                                    : header};
}

Answer<> check_request(const Route& route, const Query& query, Profile profile) {
  const auto& request = query.request;
  const auto sent = std::string_view{request.target}.substr(0, request.target.find('?'));
  if (auto passed = pass_router(profile, sent, request.path); !passed) return passed;
  if (route.operation == Operation::other) return refuse(404);
  if (request.method != route.method()) {
    return refuse(405, "method " + request.method + " not allowed");
  }
  const bool is_current = profile == Profile::current;
  if (!query.get("ns").empty() || (is_current && !query.get("partition").empty())) {
    return refuse(
        400,
        "Bad request: Invalid query parameter: namespaces and partitions are Consul Enterprise features");
  }
  if (is_current && request.body.size() > std::size_t{512} * 1024)
    return refuse(413, "Request body too large");
  return {};
}

/// If the request is a blocking query, makes the call wait until the reply's index or hash changes.
Answer<> prepare_to_block(const Route& route, const Query& query, Call& call) {
  const bool by_hash = route.read == reads::service;
  const auto since = query.get(by_hash ? "hash" : "index");
  if (since.empty() || (!by_hash && route.operation != Operation::read_catalog)) return {};
  const auto wait = query.has("wait") ? parse_duration(query.get("wait")) : Duration{};
  if (!wait) return refuse(400, "Invalid wait time");
  std::uint64_t index = 0;
  if (!by_hash && std::from_chars(since.data(), since.data() + since.size(), index).ec != std::errc{}) {
    return refuse(400, "Invalid index");
  }
  call.operation = Operation::watch;
  call.wait = *wait > Duration::zero() ? *wait : std::chrono::minutes{5};
  call.is_ready = [&route, &query, by_hash, since, index](const Api& api) {
    const auto reply = route.read(api, query);
    if (!reply) return true;
    return by_hash ? reply->headers.at("x-consul-contenthash") != since
                   : std::stoull(reply->headers.at("x-consul-index")) > index;
  };
  return {};
}

http::Reply reply_to(const Refusal& refusal, const http::Request& request, bool from_router) {
  http::Reply reply{refusal.status, refusal.body};
  if (refusal.status / 100 == 3) {
    const auto query = request.target.substr(std::min(request.target.find('?'), request.target.size()));
    reply.headers["location"] = from_router ? cleaned_path(request.path) + query : "/v1/redirected";
  }
  return reply;
}

/// Applies a refusal or a fault to the reply.
http::Reply deliver(const Exchange& outcome, http::Reply reply, const http::Request& request,
                    bool from_router) {
  if (!outcome.answer) reply = reply_to(outcome.answer.error(), request, from_router);

  using enum Exchange::Delivery;
  if (outcome.delivery == garbled) reply.body = R"({"web":{"ID":"web","Serv<html>)";
  if (outcome.delivery == dripped) reply.delivery = http::Reply::Delivery::dripped;
  if (outcome.delivery == dropped || outcome.delivery == refused_connection ||
      (outcome.delay > Duration::zero() && !http::pause(outcome.delay, request.stopping))) {
    reply.delivery = http::Reply::Delivery::dropped;
  }
  return reply;
}

http::Reply serve_datacenter(Core& core, const http::Request& request) {
  http::Reply reply;
  const Call call{
      .operation = request.method == "GET" ? Operation::read_catalog : Operation::register_service,
      .token = token_of({request, ""}),
      .stopping = request.stopping};
  const auto outcome = core.perform(call, [&](Api& api) -> Answer<> {
    if (!api.node().has_servers()) return refuse(500, "No known Consul servers");
    auto& servers = api.datacenter();
    if (!servers) servers = std::make_shared<Datacenter>(core.options().node);
    return servers->serve(request, api.caller(), core.clock().now()).map([&](http::Reply answered) {
      reply = std::move(answered);
    });
  });
  return deliver(outcome, std::move(reply), request, false);
}

}  // namespace

http::Reply serve_consul(Core& core, const http::Request& request) {
  if (Datacenter::serves(request, core.options().node)) return serve_datacenter(core, request);
  const auto profile = core.options().profile;
  const auto& route = route_of(request.path);
  const Query query{request, request.path.substr(std::min(route.path.size(), request.path.size()))};
  auto write = route.write != nullptr ? route.write(query, profile) : Write{.id = query.id};
  Call call{.operation = route.operation,
            .id = write.id,
            .name = write.name,
            .token = token_of(query),
            .stopping = request.stopping};
  call.routed = check_request(route, query, profile).and_then([&] { return write.understood; }).and_then([&] {
    return prepare_to_block(route, query, call);
  });

  http::Reply reply;
  const Core::Work read = [&](const Api& api) {
    return route.read(api, query).map([&](http::Reply answered) { reply = std::move(answered); });
  };
  const auto outcome = core.perform(call, route.write != nullptr ? write.work : read);
  return deliver(outcome, std::move(reply), request, !call.routed);
}

std::string describe_consul_routes() {
  std::string text;
  for (const auto& route : consul_routes) {
    if (route.operation == Operation::other) continue;
    text += fmt::format("  {} {:<33}{}\n", route.method(), route.path, word_for(route.operation));
  }
  return text + Datacenter::describe_routes();
}

}  // namespace consul_sync::mocks
