#include "source/serve/methods.h"

#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <utility>

#include "base/text.h"
#include "source/serve/encode.h"
#include "source/serve/params.h"

namespace consul_sync::source::serve {

namespace {

Answer answer_of(const Result<>& outcome) {
  Answer answer;
  if (!outcome) answer.refusal = refusal_of(outcome.error());
  return answer;
}

/// One request. A method reads all its parameters before `make` acts, so a wrong one changes nothing.
struct Call {
  Params params;
  Syncer& syncer;
  Declarer& declarer;

  WorkloadId workload() { return params.text("workload"); }

  /// `method` is a call of the syncer. What it returns is the result.
  Answer make(auto method, auto... arguments) {
    const auto act = [&] { return std::invoke(method, syncer, std::move(arguments)...); };
    auto answer = answer_of(params.finish());
    if (answer.refusal) return answer;
    if constexpr (std::is_void_v<decltype(act())>) {
      act();
    } else if constexpr (std::is_same_v<decltype(act()), Result<>>) {
      answer = answer_of(act());
    } else {
      answer.result = encode(act());
    }
    return answer;
  }

  Answer remove(auto method) {
    auto answer = make(method, workload());
    if (params.finish()) declarer.removed(workload());
    return answer;
  }

  Answer wait(bool drains) {
    const Wait until{workload(), params.duration("timeout")};
    auto answer = drains ? remove(&Syncer::remove_now) : answer_of(params.finish());
    if (!answer.refusal) answer.wait = until;
    return answer;
  }

  Answer set() {
    auto result = declarer.set(params);
    auto answer = answer_of(result.map([](const Json& /*result*/) {}));
    if (result) answer.result = std::move(*result);
    return answer;
  }

  Answer status() {
    const bool of_all = !params.has("workload");
    return make([&](Syncer& of, const WorkloadId& id) { return of_all ? of.status() : of.status(id); },
                of_all ? WorkloadId{} : workload());
  }
};

}  // namespace

Answer call(const Request& request, Syncer& syncer, Declarer& declarer) {
  static const std::map<std::string, Answer (*)(Call&)> methods{
      {"agent_error", [](Call& c) { return c.make(&Syncer::agent_error); }},
      {"begin_drain", [](Call& c) { return c.remove(&Syncer::begin_drain); }},
      {"disable_maintenance", [](Call& c) { return c.make(&Syncer::disable_maintenance, c.workload()); }},
      {"drain", [](Call& c) { return c.wait(true); }},
      {"enable_maintenance",
       [](Call& c) {
         return c.make(&Syncer::enable_maintenance, c.workload(), c.params.optional_text("reason"));
       }},
      {"hold_removals",
       [](Call& c) { return c.make(&Syncer::hold_removals, c.params.duration("duration")); }},
      {"promote", [](Call& c) { return c.make(&Syncer::promote, c.workload()); }},
      {"remove", [](Call& c) { return c.remove(&Syncer::remove); }},
      {"remove_now", [](Call& c) { return c.remove(&Syncer::remove_now); }},
      {"restarted",
       [](Call& c) { return c.make(&Syncer::restarted, c.workload(), c.params.optional_text("task")); }},
      {"restored", [](Call& c) { return c.make([&](Syncer& /*syncer*/) { c.declarer.restored(); }); }},
      {"resync", [](Call& c) { return c.make(&Syncer::resync); }},
      {"services", [](Call& c) { return c.make(&Syncer::services, c.workload()); }},
      {"set", [](Call& c) { return c.set(); }},
      {"status", [](Call& c) { return c.status(); }},
      {"update_role",
       [](Call& c) {
         return c.make(&Syncer::update_role, c.workload(), c.params.text("service"), c.params.text("role"),
                       c.params.flag("succeeded"), c.params.optional_text("output"));
       }},
      {"update_ttl",
       [](Call& c) {
         return c.make(&Syncer::update_ttl, c.workload(), c.params.text("check"), c.params.health("health"),
                       c.params.optional_text("output"));
       }},
      {"wait_synced", [](Call& c) { return c.wait(false); }},
      {"writer", [](Call& c) { return c.make(&Syncer::writer); }},
  };
  Call made{Params{request.params}, syncer, declarer};
  if (const auto method = methods.find(request.method); method != methods.end()) return method->second(made);

  std::string names;
  for (const auto& [name, method] : methods) names.append(names.empty() ? "" : ", ").append(name);
  Answer answer;
  answer.refusal = Refusal{Code::no_such_method,
                           {Error::Kind::invalid, "there is no method " + in_quotes(request.method) +
                                                      "; the methods are " + names}};
  return answer;
}

Refusal refusal_of(Error error) {
  const auto code = error.kind == Error::Kind::invalid ? Code::invalid_params : Code::failed;
  return {code, std::move(error)};
}

}  // namespace consul_sync::source::serve
