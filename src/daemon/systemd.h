#pragma once

#include <string>
#include <string_view>

#include "consul_sync/result.h"

namespace consul_sync::daemon {

/// Sends `state`, such as `READY=1`, to the socket that `NOTIFY_SOCKET` named: a path, or `@` and a name.
Result<> notify_systemd(const std::string& socket_name, std::string_view state);

}  // namespace consul_sync::daemon
