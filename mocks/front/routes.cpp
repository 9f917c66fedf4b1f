#include "front/routes.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "agent/router.h"
#include "agent/words.h"
#include "base/duration.h"
#include "base/text.h"
#include "front/encode.h"
#include "front/logging.h"
#include "front/reads.h"
#include "front/writes.h"
#include "http/client.h"
#include "http/server.h"
#include "servers/body.h"
#include "servers/datacenter.h"

namespace consul_sync::mocks {
namespace {

/// A route has a read or a write. If it has neither, the `Datacenter` serves it.
struct Route {
  std::string_view method;
  std::string_view path;  // A path that ends in a slash is a prefix.
  Operation operation;
  reads::Read* read{};
  writes::Decode* write{};
  std::string_view parameters{};  // Which of `answer_changing_parameters` it models, each before a space.

  [[nodiscard]] bool has_path(const std::string& asked) const {
    return path.ends_with('/') ? asked.starts_with(path) : asked == path;
  }
};

/// Consul acts on these, so a route that does not model one must not ignore it.
constexpr auto answer_changing_parameters = std::to_array<std::string_view>(
    {"filter", "tag", "node-meta", "near", "index", "peer", "merge-central-config", "format", "recurse",
     "keys", "raw", "cas", "flags"});

constexpr Route agent_write(std::string_view path, Operation operation, writes::Decode* write) {
  return {"PUT", path, operation, nullptr, write};
}

// The agent's own reads ignore `index`, as Consul's do.
constexpr Route agent_read(std::string_view path, Operation operation, reads::Read* read,
                           std::string_view parameters = "index ") {
  return {"GET", path, operation, read, nullptr, parameters};
}

constexpr Route catalog_read(std::string_view path, reads::Read* read, std::string_view parameters) {
  return {"GET", path, Operation::read_catalog, read, nullptr, parameters};
}

// A request goes to the first route that matches.
constexpr auto consul_routes = std::to_array<Route>({
    agent_write("/v1/agent/service/register", Operation::register_service, writes::register_service),
    agent_write("/v1/agent/service/deregister/", Operation::deregister_service, writes::deregister_service),
    agent_write("/v1/agent/service/maintenance/", Operation::set_maintenance, writes::set_maintenance),
    agent_write("/v1/agent/maintenance", Operation::set_maintenance, writes::set_maintenance),
    agent_write("/v1/agent/check/register", Operation::register_check, writes::register_check),
    agent_write("/v1/agent/check/deregister/", Operation::deregister_check, writes::deregister_check),
    agent_write("/v1/agent/check/update/", Operation::update_check, writes::update_check),
    agent_write("/v1/agent/check/pass/", Operation::update_check, writes::pass_check),
    agent_write("/v1/agent/check/warn/", Operation::update_check, writes::warn_check),
    agent_write("/v1/agent/check/fail/", Operation::update_check, writes::fail_check),
    agent_read("/v1/agent/self", Operation::read_self, reads::self),
    agent_read("/v1/agent/services", Operation::list_services, reads::services, "index filter "),
    agent_read("/v1/agent/checks", Operation::list_checks, reads::checks, "index filter "),
    agent_read("/v1/agent/service/", Operation::read_service, reads::service),
    agent_read("/v1/agent/health/service/id/", Operation::read_service, reads::service_health),
    agent_read("/v1/agent/health/service/name/", Operation::read_service, reads::named_services_health),
    catalog_read("/v1/catalog/nodes", reads::catalog_nodes, "index filter node-meta "),
    catalog_read("/v1/catalog/node/", reads::catalog_node, "index filter "),
    catalog_read("/v1/catalog/node-services/", reads::catalog_node_services, "index filter "),
    catalog_read("/v1/catalog/services", reads::catalog_services, "index node-meta "),
    catalog_read("/v1/catalog/service/", reads::catalog_service, "index filter node-meta tag "),
    catalog_read("/v1/health/node/", reads::node_health, "index filter "),
    catalog_read("/v1/health/service/", reads::name_health, "index filter node-meta tag "),
    catalog_read("/v1/health/checks/", reads::name_checks, "index filter node-meta "),
    catalog_read("/v1/health/state/", reads::checks_in_state, "index filter node-meta "),
    catalog_read("/v1/status/leader", reads::leader, ""),
    catalog_read("/v1/catalog/datacenters", nullptr, ""),
    catalog_read("/v1/internal/ui/nodes", nullptr, "filter "),
    {"PUT", "/v1/catalog/register", Operation::register_in_catalog},
    {"PUT", "/v1/catalog/deregister", Operation::deregister_in_catalog},
    {"PUT", "/v1/txn", Operation::transaction},
    {"PUT", "/v1/session/create", Operation::create_session},
    {"PUT", "/v1/session/renew/", Operation::renew_session},
    {"PUT", "/v1/session/destroy/", Operation::destroy_session},
    {"GET", "/v1/kv/", Operation::read_key},
    {"PUT", "/v1/kv/", Operation::write_key},
});

constexpr Route unknown_route{"", "", Operation::other};

/// The route may be for another method.
const Route& route_of(const http::Request& request) {
  const auto* found = std::ranges::find_if(consul_routes, [&](const Route& route) {
    // Only keys have a route for each method.
    return route.has_path(request.path) &&
           (route.operation != Operation::read_key || request.method == "GET");
  });
  return found == consul_routes.end() ? unknown_route : *found;
}

Secret token_of(const Query& query) {
  constexpr std::string_view bearer = "Bearer ";
  if (query.has("token")) return Secret{query.get("token")};
  const auto authorization = http::value_of(query.request.headers, "authorization");
  const auto header = http::value_of(query.request.headers, "x-consul-token");
  return Secret{header.empty() && authorization.starts_with(bearer) ? authorization.substr(bearer.size())
                                                                    : header};
}

Answer<> check_is_modelled(const Route& route, const Query& query, const LoggedRequest& sent) {
  const auto asked = printable(sent.method + ' ' + sent.path);
  if (route.operation == Operation::other)
    return sent.path.starts_with("/v1/") ? not_modelled(asked) : refuse(404);
  if (route.operation == Operation::write_key && sent.method == "DELETE") return not_modelled(asked);
  for (const auto name : answer_changing_parameters) {
    if (query.has(std::string{name}) &&
        route.parameters.find(fmt::format("{} ", name)) == std::string_view::npos)
      return not_modelled(fmt::format("?{} on {}", name, asked));
  }
  return {};
}

Answer<> check_request(const Route& route, const Query& query, const LoggedRequest& logged, Profile profile) {
  const auto& request = query.request;
  const auto sent = std::string_view{request.target}.substr(0, request.target.find('?'));
  if (auto passed = pass_router(profile, sent, request.path); !passed) return passed;
  if (auto modelled = check_is_modelled(route, query, logged); !modelled) return modelled;
  if (request.method != route.method) {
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
  if (const auto asked = query.get("dc");
      !asked.empty() && asked != datacenter_name && !route.path.starts_with("/v1/agent/"))
    return refuse(500, "No path to datacenter");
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
    reply.headers["location"] = from_router ? cleaned_path(request.path) + query : "/redirected";
  }
  return reply;
}

/// Applies a refusal or a fault to the reply. `served` is the reply, if the route has made one.
http::Reply deliver(const Exchange& outcome, std::optional<http::Reply> served, const http::Request& request,
                    bool from_router) {
  if (!served && !outcome.answer) served = reply_to(outcome.answer.error(), request, from_router);
  auto reply = std::move(served).value_or(http::Reply{});

  using enum Exchange::Delivery;
  if (outcome.delivery == garbled) reply.body = R"({"web":{"ID":"web","Serv<html>)";
  if (outcome.delivery == dripped && reply.status != 0) reply.delivery = http::Reply::Delivery::dripped;
  if (outcome.delivery == dropped || outcome.delivery == refused_connection ||
      (outcome.delay > Duration::zero() && !http::pause(outcome.delay, request.stopping))) {
    reply.delivery = http::Reply::Delivery::dropped;
  }
  return reply;
}

/// The log takes a request's status from its `Answer`.
Answer<> answer_in(const http::Reply& reply) {
  if (reply.status == 200) return {};
  return refuse(reply.status);
}

Answer<http::Reply> ask_servers(Api& api, const http::Request& request, TimePoint now) {
  if (!api.node().has_servers()) return refuse(500, "No known Consul servers");
  auto& servers = api.datacenter();
  if (!servers) servers = std::make_shared<Datacenter>(api.node().options.node, api.node().options.profile);
  return servers->serve(request, api.caller(), now);
}

http::Reply serve_here(Core& core, const Route& route, const Query& query, const writes::Write& write,
                       Call call) {
  call.routed = check_request(route, query, call.sent, core.options().profile)
                    .and_then([&] { return write.understood; })
                    .and_then([&] { return prepare_to_block(route, query, call); });
  std::optional<http::Reply> served;
  const Core::Work respond = [&](Api& api) {
    auto reply =
        route.read != nullptr ? route.read(api, query) : ask_servers(api, query.request, core.clock().now());
    return std::move(reply).and_then(
        [&](http::Reply made) { return answer_in(served.emplace(std::move(made))); });
  };
  const auto outcome = core.perform(call, route.write != nullptr ? write.work : respond);
  return deliver(outcome, std::move(served), query.request, !call.routed);
}

http::Reply serve_upstream(Core& core, const Query& query, const writes::Write& write, Call call) {
  if (query.request.method == "GET" && (query.has("index") || query.has("hash")))
    call.operation = Operation::watch;
  std::optional<http::Reply> served;
  const auto outcome = core.relay(call, [&] {
    auto answer = answer_in(served.emplace(http::pass_on(core.options().upstream, query.request)));
    // The fake keeps a copy, so that a fault aimed at a service's name knows which IDs have that name.
    if (answer && write.understood && write.work) {
      core.with_node([&](Node& node) {
        Api api{node, {}, false};
        std::ignore = write.work(api);
      });
    }
    return answer;
  });
  return deliver(outcome, std::move(served), query.request, false);
}

}  // namespace

http::Reply serve_consul(Core& core, const http::Request& request) {
  const bool has_upstream = !core.options().upstream.empty();
  const auto& route = route_of(request);
  const Query query{request, route.path.ends_with('/') ? request.path.substr(route.path.size()) : ""};
  const auto write = route.write != nullptr
                         ? route.write(query, has_upstream ? Profile::current : core.options().profile)
                         : writes::Write{.id = query.id};
  Call call{.operation = route.operation,
            .id = write.id,
            .name = write.name,
            .token = token_of(query),
            .stopping = request.stopping};
  call.sent = for_log(request, call.token);
  if (route.operation == Operation::register_in_catalog ||
      route.operation == Operation::deregister_in_catalog || route.operation == Operation::transaction) {
    call.subjects = subjects_of_catalog_body(request.body);
  }
  return has_upstream ? serve_upstream(core, query, write, std::move(call))
                      : serve_here(core, route, query, write, std::move(call));
}

std::string describe_consul_routes() {
  std::string text;
  for (const auto& route : consul_routes)
    text += fmt::format("  {} {:<33}{}\n", route.method, route.path, word_for(route.operation));
  return text;
}

}  // namespace consul_sync::mocks
