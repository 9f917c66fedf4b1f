#pragma once

#include "consul_sync/registrar.h"

namespace consul_sync {

/// Hands an event to the options' logger and callback. The log gets one line for it; but of a failure that
/// repeats, only the first, the tenth, the hundredth and so on.
void deliver(const Event& event, const SyncOptions& options);

}  // namespace consul_sync
