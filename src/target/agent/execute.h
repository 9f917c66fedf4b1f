#pragma once

#include <string>
#include <string_view>

#include "consul_sync/agent.h"
#include "plan/action.h"

namespace consul_sync {

enum class Outcome {
  done,
  evicting,  ///< Critical now, and Consul reaps it within about 90 seconds.
};

/// Sends one action's requests, in an order that is safe to break off at any point. An error's message names
/// the service and says what to do. `node` may be empty.
Result<Outcome> execute(Agent& agent, const Action& action, const NodeName& node);

/// `cannot VERB "web" (ID): the error; what to do`
Error explain_write(std::string_view verb, const Service& service, const Error& error);

/// The ACL rules that writing this service needs.
std::string rules_for(const Service& service);

/// Why a removal is put off.
Error awaiting_successor(const Service& leaving, const ServiceId& successor);

/// Whether a write that failed like this may still have changed the agent.
bool may_have_taken_effect(const Error& error);

/// The check that takes a service out of healthy answers at once, and has Consul reap it.
Check eviction_check(const ServiceId& service);

}  // namespace consul_sync
