#pragma once

#include <memory>
#include <tuple>
#include <utility>

#include "base/catching.h"
#include "consul_sync/agent.h"

// The library's user may implement `Agent`, so every call to one turns an exception into an error.

namespace consul_sync {

template <class Call>
auto calling_agent(Call call) {
  return catching("the Agent", std::move(call));
}

inline Result<std::unique_ptr<Agent>> connect_again(const Agent& agent) {
  return calling_agent([&]() -> Result<std::unique_ptr<Agent>> {
    if (auto connection = agent.another_connection()) return connection;
    return fail(Error::Kind::invalid, "the Agent gives no further connection");
  });
}

/// Returns whether the token has changed.
inline Result<bool> reload_credentials(Agent& agent) {
  return calling_agent([&] { return agent.reload_credentials(); });
}

inline void cancel_requests(Agent& agent) {
  std::ignore = calling_agent([&] {
    agent.cancel();
    return Result<>{};
  });
}

}  // namespace consul_sync
