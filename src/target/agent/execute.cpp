#include "target/agent/execute.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "base/text.h"
#include "model/describe.h"
#include "model/ids.h"
#include "model/marks.h"
#include "model/registration.h"
#include "target/agent/observe.h"

namespace consul_sync {
namespace {

std::string advice_for(const Service& service, const Error& error) {
  const auto mentions = [&](std::string_view words) {
    return error.message.find(words) != std::string::npos;
  };
  if (is_unknown_token(error))
    return "; Consul does not know the token, so check that it is whole and still exists";
  if (error.kind == Error::Kind::denied) return "; the token needs the ACL rule " + rules_for(service);
  if (error.kind == Error::Kind::redirected)
    return "; check that the address is the agent's own, and not a proxy's";
  if (mentions("unknown field"))
    return "; this agent is too old for that field, so upgrade it or remove the field";
  if (mentions("Scripts are disabled")) {
    return "; let consul-sync run the script, with --enable-script-checks under run or exec, or enable "
           "script checks on the agent";
  }
  return "";
}

class Executor {
 public:
  Executor(Agent& agent, const NodeName& node) : agent_(agent), node_(node) {}

  Result<Outcome> operator()(const Register& action) {
    return finish("register", action.service, write(action.service, action.resets, {}));
  }

  Result<Outcome> operator()(const Update& action) {
    auto service = action.service;
    auto result = take_catalog_tags(service, action.keep_catalog_tags);
    if (result) result = write(service, action.resets, action.stale_checks);
    return finish("update", service, result);
  }

  Result<Outcome> operator()(const Remove& action) {
    const auto& service = action.service;
    // If this fails, the agent must lose the service all the same.
    if (action.register_first) std::ignore = evict(service);
    auto result = agent_.deregister_service(service.id, service.token);
    // A task's token is often revoked as the task stops.
    if (!result && result.error().kind == Error::Kind::denied && !service.token.empty()) {
      result = agent_.deregister_service(service.id, {});
    }
    // An agent built before a character joined Unicode takes it for unprintable.
    if (!result && result.error().kind == Error::Kind::rejected && !is_ascii(service.id.str()))
      return evict(service);
    if (result && action.case_twin) {
      return finish("register", *action.case_twin, agent_.register_service(*action.case_twin));
    }
    return finish("deregister", service, result);
  }

  Result<Outcome> operator()(const Evict& action) {
    if (action.under_way) return Outcome::evicting;
    // Recent agents can address more IDs than old ones, so it is worth asking.
    const auto result = agent_.deregister_service(action.service.id, action.service.token);
    const bool unaddressable = !result && (result.error().kind == Error::Kind::redirected ||
                                           result.error().kind == Error::Kind::rejected);
    return unaddressable ? evict(action.service) : finish("deregister", action.service, result);
  }

  Result<Outcome> operator()(const Conflict& action) {
    return finish("register", action.service, fail(Error::Kind::conflict, action.reason));
  }

 private:
  static Result<Outcome> finish(std::string_view verb, const Service& service, const Result<>& result) {
    if (!result) return fail(explain_write(verb, service, result.error()));
    return Outcome::done;
  }

  // The stand-ins go first, with the new definitions: if the agent refuses those, the old checks remain.
  Result<> make_way(const Service& service, const std::vector<CheckReset>& resets) {
    auto with_stand_ins = service;
    for (auto* part : with_sidecar(with_stand_ins)) {
      for (auto& check : part->checks) {
        if (std::ranges::count(resets, check.id, &CheckReset::check) > 0)
          check.id = stand_in_check_id(part->id, check.id);
      }
    }
    auto result = agent_.register_service(with_stand_ins);
    for (const auto& reset : resets) {
      if (result && reset.placeholder)
        result = agent_.register_check(reset.holder, *reset.placeholder, service.token);
      if (result) result = agent_.deregister_check(reset.check, service.token);
    }
    return result;
  }

  // New checks arrive before old ones leave, so the service is never without.
  Result<> write(const Service& service, const std::vector<CheckReset>& resets, std::vector<CheckId> stale) {
    if (!resets.empty()) {
      if (auto made = make_way(service, resets); !made) return made;
    }
    for (const auto& reset : resets) stale.push_back(reset.stand_in);
    if (auto sent = agent_.register_service(service); !sent) return sent;
    for (const auto& check : stale) {
      if (auto sent = agent_.deregister_check(check, service.token); !sent) return sent;
    }
    return {};
  }

  // The agent learns of another tool's tags only at its next full sync. If the token may not read the
  // catalog, the agent's tags are the best there is.
  Result<> take_catalog_tags(Service& service, const std::vector<ServiceId>& parts) {
    if (parts.empty()) return {};
    const auto catalog = read_catalog(agent_, node_);
    if (!catalog) {
      const auto kind = catalog.error().kind;
      if (kind == Error::Kind::not_found || kind == Error::Kind::denied) return {};
      return fail(
          kind, "its tags may be another tool's, and the catalog cannot be read: " + catalog.error().message);
    }
    for (auto* part : with_sidecar(service)) {
      const auto listed = std::ranges::find(catalog->services, part->id, &Service::id);
      if (listed == catalog->services.end() || std::ranges::count(parts, part->id) == 0) continue;
      // A catalog that lags may still hold the tags that we declared before these.
      const bool lags = marks::owner_of(*listed) &&
                        marks::value_of(*listed, marks::tags_key) != marks::value_of(*part, marks::tags_key);
      if (!lags) part->tags = listed->tags;
    }
    return {};
  }

  // A registration carries the ID in its body, where no router can get at it.
  Result<Outcome> evict(Service service) {
    service.checks = {eviction_check(service.id)};
    if (const auto sent = agent_.register_service(service); !sent) return finish("evict", service, sent);
    return Outcome::evicting;
  }

  Agent& agent_;
  const NodeName& node_;
};

}  // namespace

Result<Outcome> execute(Agent& agent, const Action& action, const NodeName& node) {
  return std::visit(Executor{agent, node}, action);
}

Error explain_write(std::string_view verb, const Service& service, const Error& error) {
  return {error.kind, fmt::format("cannot {} {}: {}{}", verb, describe(service), error.message,
                                  advice_for(service, error))};
}

std::string rules_for(const Service& service) {
  const auto rule = [](const std::string& name) {
    return fmt::format(R"(service {} {{ policy = "write" }})", in_quotes(name));
  };
  auto rules = rule(service.name);
  if (service.sidecar) {
    rules += " and " +
             rule(service.sidecar->name.empty() ? service.name + "-sidecar-proxy" : service.sidecar->name);
  }
  if (service.proxy && !service.proxy->destination_service_name.empty()) {
    rules += " and " + rule(service.proxy->destination_service_name);
  }
  return rules;
}

Error awaiting_successor(const Service& leaving, const ServiceId& successor) {
  return {Error::Kind::conflict, fmt::format("{} stays until {}, which replaces it, is registered",
                                             describe(leaving), printable(successor))};
}

bool may_have_taken_effect(const Error& error) {
  using enum Error::Kind;
  return error.kind == no_answer || error.kind == agent_fault || error.kind == garbled;
}

Check eviction_check(const ServiceId& service) {
  // The agent counts a check as critical only from when its TTL first runs out.
  return {
      .name = "consul-sync eviction",
      .probe = TtlProbe{std::chrono::seconds{1}},
      .initial_status = Health::critical,
      .notes = "The agent cannot deregister this ID, so the service stays critical until Consul reaps it.",
      .deregister_critical_after = shortest_reap_delay,
      .id = eviction_check_id(service)};
}

}  // namespace consul_sync
