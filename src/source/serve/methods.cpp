#include "source/serve/methods.h"

#include <functional>
#include <map>
#include <string>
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

/// One request. Each method reads all its parameters, and only then acts, so a wrong one changes nothing.
class Call {
 public:
  Call(const Json& params, Syncer& syncer, Declarer& declarer)
      : params_(params), syncer_(syncer), declarer_(declarer) {}

  Answer set() {
    auto result = declarer_.set(params_);
    if (!result) return answer_of(fail(result.error()));
    Answer answer;
    answer.result = std::move(*result);
    return answer;
  }
  Answer remove() {
    return removal([&](const WorkloadId& id) { return done([&] { syncer_.remove(id); }); });
  }
  Answer remove_now() {
    return removal([&](const WorkloadId& id) { return done([&] { syncer_.remove_now(id); }); });
  }
  Answer begin_drain() {
    return removal([&](const WorkloadId& id) { return syncer_.begin_drain(id); });
  }
  Answer drain() {
    const auto timeout = params_.duration("timeout");
    return then_wait(remove_now(), timeout);
  }
  Answer wait_synced() {
    const auto timeout = params_.duration("timeout");
    return then_wait(act([](const WorkloadId& /*id*/) { return Result<>{}; }), timeout);
  }
  Answer restarted() {
    const auto task = params_.optional_text("task");
    return act([&](const WorkloadId& id) { return syncer_.restarted(id, task); });
  }
  Answer promote() {
    return act([&](const WorkloadId& id) { return syncer_.promote(id); });
  }
  Answer update_ttl() {
    const auto check = params_.text("check");
    const auto health = params_.health("health");
    const auto output = params_.optional_text("output");
    return act([&](const WorkloadId& id) { return syncer_.update_ttl(id, check, health, output); });
  }
  Answer update_role() {
    const auto service = params_.text("service");
    const auto role = params_.text("role");
    const bool succeeded = params_.flag("succeeded");
    const auto output = params_.optional_text("output");
    return act(
        [&](const WorkloadId& id) { return syncer_.update_role(id, service, role, succeeded, output); });
  }
  Answer enable_maintenance() {
    const auto reason = params_.optional_text("reason");
    return act([&](const WorkloadId& id) { return syncer_.enable_maintenance(id, reason); });
  }
  Answer disable_maintenance() {
    return act([&](const WorkloadId& id) { return syncer_.disable_maintenance(id); });
  }

  Answer restored() {
    return answer_of(params_.finish().map([&] { declarer_.restored(); }));
  }
  Answer resync() {
    return answer_of(params_.finish().map([&] { syncer_.resync(); }));
  }
  Answer hold_removals() {
    const auto duration = params_.duration("duration");
    return answer_of(params_.finish().map([&] { syncer_.hold_removals(duration); }));
  }

  Answer status() {
    return query(
        encode(params_.has("workload") ? syncer_.status(params_.text("workload")) : syncer_.status()));
  }
  Answer services() { return query(encode(syncer_.services(params_.text("workload")))); }
  Answer agent_error() { return query(encode(syncer_.agent_error())); }
  Answer writer() { return query(encode(syncer_.writer())); }

 private:
  using OnWorkload = std::function<Result<>(const WorkloadId&)>;

  static Result<> done(const std::function<void()>& action) {
    action();
    return {};
  }

  /// Reads the last parameter, `workload`, and acts if all of them were right.
  Answer act(const OnWorkload& action) {
    const WorkloadId workload{params_.text("workload")};
    return answer_of(params_.finish().and_then([&] { return action(workload); }));
  }

  Answer removal(const OnWorkload& action) {
    return act([&](const WorkloadId& id) {
      auto outcome = action(id);
      declarer_.removed(id);
      return outcome;
    });
  }

  Answer then_wait(Answer answer, Duration timeout) {
    if (!answer.refusal) answer.wait = Wait{params_.text("workload"), timeout};
    return answer;
  }

  [[nodiscard]] Answer query(Json result) const {
    auto answer = answer_of(params_.finish());
    if (!answer.refusal) answer.result = std::move(result);
    return answer;
  }

  Params params_;
  Syncer& syncer_;
  Declarer& declarer_;
};

}  // namespace

Answer call(const Request& request, Syncer& syncer, Declarer& declarer) {
  static const std::map<std::string, Answer (Call::*)()> methods{
      {"agent_error", &Call::agent_error},
      {"begin_drain", &Call::begin_drain},
      {"disable_maintenance", &Call::disable_maintenance},
      {"drain", &Call::drain},
      {"enable_maintenance", &Call::enable_maintenance},
      {"hold_removals", &Call::hold_removals},
      {"promote", &Call::promote},
      {"remove", &Call::remove},
      {"remove_now", &Call::remove_now},
      {"restarted", &Call::restarted},
      {"restored", &Call::restored},
      {"resync", &Call::resync},
      {"services", &Call::services},
      {"set", &Call::set},
      {"status", &Call::status},
      {"update_role", &Call::update_role},
      {"update_ttl", &Call::update_ttl},
      {"wait_synced", &Call::wait_synced},
      {"writer", &Call::writer},
  };
  if (const auto method = methods.find(request.method); method != methods.end())
    return std::invoke(method->second, Call{request.params, syncer, declarer});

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
