#include <array>
#include <utility>

#include "agent/words.h"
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

// Each route reads its whole body before it acts, so that a request with a misspelt key does nothing.
using Effect = std::function<void(FakeAgent&)>;

Effect add_fault(Fields& fields) {
  Fault fault{.kind = take_word<Fault::Kind>(fields, "kind")};
  fields.read("status", fault.status).read("delay", fault.delay);
  fields.read("subject", fault.subject).read("times", fault.times);
  if (fault.status < 201 || fault.status > 599) throw BadBody{"status: must be from 201 to 599"};
  for (const auto& word : take_value<std::vector<std::string>>(fields, "operations")) {
    or_bad_body(add_operations(fault.operations, word));
  }
  return [fault](FakeAgent& agent) { agent.inject(fault); };
}

Effect advance_clock(Fields& fields) {
  const auto by = take_value<Duration>(fields, "by");
  if (by <= Duration::zero() || by > std::chrono::years{1})
    throw BadBody{R"(by: must be a time such as "90s", of up to a year)"};
  return [by](FakeAgent& agent) { agent.clock().advance(by); };
}

Effect set_probe(Fields& fields) {
  return [target = take_value<std::string>(fields, "target"), health = take_word<Health>(fields, "status")](
             FakeAgent& agent) { agent.set_probe_result(target, health); };
}

Effect set_token(Fields& fields) {
  const auto rules = [&](std::string_view key) {
    std::map<std::string, Access> by_name;
    for (const auto& [name, word] : take_value<Meta>(fields, key))
      by_name[name] = or_bad_body(parse_word<Access>(word));
    return by_name;
  };
  const Policy policy{rules("services"), rules("service_prefixes"), take_word<Access>(fields, "node", "deny"),
                      take_word<Access>(fields, "agent", "deny")};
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

Effect restart_agent(Fields& fields) {
  return [data = take_word<FakeAgent::Data>(fields, "data")](FakeAgent& agent) { agent.restart(data); };
}

template <void (FakeAgent::*act)()>
Effect without_fields(Fields& /*fields*/) {
  return act;
}

constexpr auto control_routes = std::to_array<std::pair<std::string_view, Effect (*)(Fields&)>>({
    {"PUT /fake/faults", add_fault},
    {"DELETE /fake/faults", without_fields<&FakeAgent::clear_faults>},
    {"DELETE /fake/requests", without_fields<&FakeAgent::clear_requests>},
    {"PUT /fake/advance", advance_clock},
    {"PUT /fake/probe", set_probe},
    {"PUT /fake/token", set_token},
    {"DELETE /fake/token", delete_token},
    {"PUT /fake/servers", set_servers},
    {"PUT /fake/stop", without_fields<&FakeAgent::stop>},
    {"PUT /fake/restart", restart_agent},
});

http::Reply request_log(const FakeAgent& agent) {
  auto log = Json::array();
  for (const auto& logged : agent.requests()) {
    log.push_back({{"operation", word_for(logged.operation)}, {"id", logged.id}, {"status", logged.status}});
    if (logged.fault) log.back()["fault"] = word_for(*logged.fault);
  }
  return json_reply(log);
}

}  // namespace

http::Reply serve_control(FakeAgent& agent, const http::Request& request) {
  const auto asked = request.method + ' ' + request.path;
  if (asked == "GET /fake/requests") return request_log(agent);
  std::string known = "The control routes are:\nGET /fake/requests\n";
  for (const auto& route : control_routes) {
    known.append(route.first).append("\n");
    if (route.first != asked) continue;
    Effect effect;
    const auto read = decoded(request.body.empty() ? "{}" : request.body,
                              [&](Fields& fields) { effect = route.second(fields); });
    if (!read) return {read.error().status, read.error().body + '\n'};
    effect(agent);
    return {};
  }
  return {404, known};
}

}  // namespace consul_sync::mocks
