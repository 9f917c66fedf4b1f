#pragma once

#include <string>
#include <utility>

#include "config/hcl/diagnostic.h"

namespace consul_sync::fields {

/// What a reader does where an input needs a fact that it was not given. A wrong guess would send traffic to
/// the wrong place or lose a service, so whatever writes to Consul refuses. Whatever only shows warns.
enum class Guesses { warn, refuse };

/// `hint` says how to give the fact.
inline hcl::Diagnostic guess(Guesses policy, hcl::Range where, std::string message, std::string hint) {
  return (policy == Guesses::refuse ? hcl::error : hcl::warning)(where, std::move(message), std::move(hint));
}

}  // namespace consul_sync::fields
