#pragma once

#include <functional>
#include <string>

namespace consul_sync {

enum class LogLevel { debug, info, warning, error };

/// Logs a message that is ready to print.
using Log = std::function<void(LogLevel, const std::string& message)>;

}  // namespace consul_sync
