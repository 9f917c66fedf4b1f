#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "agent/words.h"
#include "front/encode.h"
#include "front/fields.h"
#include "front/query.h"
#include "front/routes.h"

namespace consul_sync::mocks {
namespace {

template <class T>
T or_bad_body(Result<T> result) {
  if (!result) throw BadBody{result.error().message};
  if constexpr (!std::is_void_v<T>) return *result;
}

template <class Enum>
Enum take_word(Fields& fields, std::string_view key, std::string word = "") {
  fields.read(key, word);
  return or_bad_body(parse_word<Enum>(word).map_error([&](Error error) {
    error.message.insert(0, std::string{key} + ": ");
    return error;
  }));
}

template <class T>
T take_value(Fields& fields, std::string_view key) {
  T value{};
  fields.read(key, value);
  return value;
}

std::set<Operation> take_operations(Fields& fields) {
  std::set<Operation> operations;
  for (const auto& word : take_value<std::vector<std::string>>(fields, "operations")) {
    or_bad_body(add_operations(operations, word));
  }
  return operations;
}

// Each route reads its whole body before it acts, so that a request with a misspelt key does nothing.
using Effect = std::function<void(FakeAgent&)>;

Effect add_fault(Fields& fields) {
  Fault fault{.kind = take_word<Fault::Kind>(fields, "kind")};
  fields.read("status", fault.status).read("delay", fault.delay);
  fields.read("subject", fault.subject).read("times", fault.times);
  if (const auto* flaw = flaw_in(fault)) throw BadBody{flaw};
  fault.operations = take_operations(fields);
  return [fault](FakeAgent& agent) { agent.inject(fault); };
}

Effect advance_clock(Fields& fields) {
  const auto by = take_value<Duration>(fields, "by");
  if (by <= Duration::zero() || by > std::chrono::years{1})
    throw BadBody{R"(by: must be a time such as "90s", of up to a year)"};
  return [by](FakeAgent& agent) { agent.clock().advance(by); };
}

Effect set_probe(Fields& fields) {
  const auto target = take_value<std::string>(fields, "target");
  if (target.empty()) throw BadBody{"target: must be a check's HOST:PORT or URL"};
  const auto health = take_word<Health>(fields, "status");
  return [target, health](FakeAgent& agent) { agent.set_probe_result(target, health); };
}

Effect set_token(Fields& fields) {
  const auto rules = [&](std::string_view key) {
    std::map<std::string, Access> by_name;
    for (const auto& [name, word] : take_value<Meta>(fields, key))
      by_name[name] = or_bad_body(parse_word<Access>(word));
    return by_name;
  };
  const Policy policy{rules("services"), rules("service_prefixes"), take_word<Access>(fields, "node", "deny"),
                      take_word<Access>(fields, "agent", "deny"), take_word<Access>(fields, "mesh", "deny")};
  return [token = Secret{take_value<std::string>(fields, "token")}, policy](FakeAgent& agent) {
    agent.set_token(token, policy);
  };
}

Effect delete_token(Fields& fields) {
  return [token = Secret{take_value<std::string>(fields, "token")}](FakeAgent& agent) {
    agent.delete_token(token);
  };
}

Effect set_servers(Fields& fields) {
  return [servers = take_word<FakeAgent::Servers>(fields, "state")](FakeAgent& agent) {
    agent.set_servers(servers);
  };
}

Effect set_proxy_defaults(Fields& fields) {
  return [mode = take_word<MeshGatewayMode>(fields, "mesh_gateway")](FakeAgent& agent) {
    agent.set_proxy_defaults(mode);
  };
}

Effect block_endpoints(Fields& fields) {
  return [operations = take_operations(fields)](FakeAgent& agent) { agent.block_endpoints(operations); };
}

Effect restart_agent(Fields& fields) {
  return [data = take_word<FakeAgent::Data>(fields, "data")](FakeAgent& agent) { agent.restart(data); };
}

template <void (FakeAgent::*act)()>
Effect without_fields(Fields& /*fields*/) {
  return act;
}

struct ControlRoute {
  std::string_view request;
  Effect (*read)(Fields&);
  std::string_view example;
  std::string_view meaning;
  bool works_upstream{};  ///< It needs none of the fake's own state.
};

constexpr std::string_view read_log = "GET /fake/requests";
constexpr std::string_view read_state = "GET /fake/state";

constexpr auto control_routes = std::to_array<ControlRoute>({
    {"PUT /fake/faults", add_fault,
     R"({"kind": "delay", "delay": "3s", "operations": ["writes"], "subject": "web", "times": 2})",
     "Injects a fault.", true},
    {"DELETE /fake/faults", without_fields<&FakeAgent::clear_faults>, "", "Clears all faults.", true},
    {"PUT /fake/advance", advance_clock, R"({"by": "90s"})", "Moves the clock."},
    {"PUT /fake/probe", set_probe, R"({"target": "10.0.0.1:80", "status": "passing"})",
     "Sets what probes find there. An HTTP check's target is its URL."},
    {"PUT /fake/token", set_token,
     R"({"token": "t", "services": {"web": "write"}, "service_prefixes": {"": "read"}, "node": "read"})",
     R"(Sets what a token may do once ACLs are on. "agent" and "mesh" are like "node": deny, read or write.)"},
    {"DELETE /fake/token", delete_token, R"({"token": "t"})", "Deletes a token."},
    {"PUT /fake/servers", set_servers, R"({"state": "in-step"})",
     R"(Or "lagging": the catalog takes no changes. Or "absent": it cannot be read either.)"},
    {"PUT /fake/proxy-defaults", set_proxy_defaults, R"({"mesh_gateway": "local"})",
     "Changes central configuration. The current profile then applies each proxy's registration again."},
    {"PUT /fake/blocked", block_endpoints, R"({"operations": ["set-maintenance"]})",
     "Answers these operations with 403, as block_endpoints does. An empty list unblocks all.", true},
    {"PUT /fake/stop", without_fields<&FakeAgent::stop>, "", "Stops the agent, as kill -9 would."},
    {"PUT /fake/restart", restart_agent, R"({"data": "kept"})", R"(Or "wiped".)"},
    {"DELETE /fake/requests", without_fields<&FakeAgent::clear_requests>, "", "Empties the log.", true},
    {"PUT /fake/reset", without_fields<&FakeAgent::reset>, "",
     "Makes the agent as it was at its start: no services, catalog, tokens, faults or log."},
});

http::Reply request_log(const FakeAgent& agent, TimePoint started) {
  auto log = Json::array();
  for (const auto& logged : agent.requests()) {
    log.push_back({{"time", std::chrono::duration<double>{logged.at - started}.count()},
                   {"operation", word_for(logged.operation)},
                   {"id", logged.id},
                   {"status", logged.status},
                   {"method", logged.method},
                   {"path", logged.path},
                   {"query", logged.query},
                   {"body", logged.body}});
    if (logged.fault) log.back()["fault"] = word_for(*logged.fault);
  }
  return json_reply(log);
}

http::Reply state_of(const FakeAgent& agent) {
  Json state{{"services", Json::object()}, {"checks", Json::object()}, {"faults", Json::array()}};
  Core::of(agent)->with_node([&](const Node& node) {
    for (const auto& [id, held] : node.local.services())
      state["services"][id.str()] = encode_service(*held.service, node.options.profile);
    for (const auto& [id, held] : node.local.checks())
      state["checks"][id.str()] = encode_check(ListedCheck::of(held), node.options.profile);
  });
  for (const auto& fault : agent.faults()) {
    state["faults"].push_back(
        {{"kind", word_for(fault.kind)}, {"subject", fault.subject}, {"times", fault.times}});
  }
  return json_reply(state);
}

}  // namespace

http::Reply serve_control(FakeAgent agent, TimePoint started, const http::Request& request) {
  const auto asked = request.method + ' ' + request.path;
  const bool has_upstream = !Core::of(agent)->options().upstream.empty();
  http::Reply not_upstream{
      501, fmt::format("{}{} beside an upstream agent", not_modelled_prefix, printable(asked))};
  if (asked == read_log) return request_log(agent, started);
  if (asked == read_state) return has_upstream ? not_upstream : state_of(agent);
  const auto* route = std::ranges::find(control_routes, std::string_view{asked}, &ControlRoute::request);
  if (route == control_routes.end()) return {404, "The control routes are:\n" + describe_control_routes()};
  if (has_upstream && !route->works_upstream) return not_upstream;

  Effect effect;
  const auto read = decoded(request.body.empty() ? "{}" : request.body,
                            [&](Fields& fields) { effect = route->read(fields); });
  if (!read) {
    return {read.error().status,
            fmt::format("{}\nFor example: {} {}\n", read.error().body, asked, route->example)};
  }
  effect(agent);
  return {};
}

std::string describe_control_routes() {
  std::string text;
  const auto add = [&](std::string_view request, std::string_view example, std::string_view meaning) {
    text += fmt::format("  {}{}{}\n      {}\n", request, example.empty() ? "" : " ", example, meaning);
  };
  for (const auto& route : control_routes) add(route.request, route.example, route.meaning);
  add(read_log, "",
      R"(The last 10,000, as [{"time", "method", "path", "query", "body", "operation", "id", "status", "fault"}].)"
      "\n      The time is in seconds since the start. Status 0 is no answer. Tokens are hidden.");
  add(read_state, "",
      R"(The agent's "services" and "checks", and the "faults" that are left. It meets no fault.)");
  return text;
}

}  // namespace consul_sync::mocks
