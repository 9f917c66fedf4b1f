#pragma once

#include <optional>

#include "consul_sync/syncer.h"
#include "source/serve/declarer.h"
#include "source/serve/request.h"

namespace consul_sync::source::serve {

/// The reply is put off until the agent has confirmed the workload, or until the timeout.
struct Wait {
  WorkloadId workload;
  Duration timeout{};
};

/// What a call has come to. At most one member is set.
struct Answer {
  Json result;
  std::optional<Wait> wait;
  std::optional<Refusal> refusal;
};

/// Makes the request's call. It never waits for the agent.
Answer call(const Request& request, Syncer& syncer, Declarer& declarer);

/// Returns the error with its code.
Refusal refusal_of(Error error);

}  // namespace consul_sync::source::serve
