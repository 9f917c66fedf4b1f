#pragma once

#include <string>
#include <string_view>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

// What a target's errors mean, and what to do about them.

namespace consul_sync {

/// Whether the request got no answer, or only the answer that the target is overloaded.
bool is_unanswered(const Error& error);

/// Whether a write that failed like this may still have changed the target.
bool may_have_taken_effect(const Error& error);

/// Whether Consul denied the token itself, so that no ACL rule would help.
bool is_unknown_token(const Error& error);

/// Returns the error with the message `cannot VERB "web" (ID): its message; what to do`.
Error explain_write(std::string_view verb, const Service& service, Error error);

/// Returns the ACL rules that writing this service needs.
std::string rules_for(const Service& service);

}  // namespace consul_sync
