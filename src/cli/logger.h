#pragma once

#include <memory>

#include "cli/flags.h"
#include "daemon/log.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace consul_sync::cli {

using daemon::Severity;

enum class LogFormat { text, json };

struct LogFlags {
  LogFormat format{LogFormat::text};
  Severity level{Severity::info};

  void declare(Flags& flags);
};

/// Writes to standard error: `TIME LEVEL message`, or `{"time", "level", "message"}` on one line.
std::shared_ptr<spdlog::logger> make_logger(const LogFlags& flags);

daemon::Log log_to(std::shared_ptr<spdlog::logger> logger);

}  // namespace consul_sync::cli
