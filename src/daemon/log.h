#pragma once

#include <functional>
#include <string>

namespace consul_sync::daemon {

enum class Severity { debug, info, warning, error };

/// Takes messages that are ready to print.
using Log = std::function<void(Severity, const std::string& message)>;

}  // namespace consul_sync::daemon
