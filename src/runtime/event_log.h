#pragma once

#include "consul_sync/registrar.h"

namespace consul_sync {

/// Logs one line for the event. A failure that repeats is logged the first time, the tenth, the hundredth and
/// so on.
void log_event(spdlog::logger& logger, const Event& event);

/// Hands an event to the options' logger and callback. If the callback throws, a `failed` event follows.
void deliver(const Event& event, const SyncOptions& options);

}  // namespace consul_sync
