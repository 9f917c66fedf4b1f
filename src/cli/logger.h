#pragma once

#include <memory>
#include <string_view>

#include "cli/flags.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace consul_sync::cli {

enum class LogLevel { debug, info, warn, error };
enum class LogFormat { text, json };

struct LogFlags {
  LogFormat format{LogFormat::text};
  LogLevel level{LogLevel::info};

  void declare(Flags& flags);
};

/// Writes to standard error: `TIME LEVEL message`, or `{"time", "level", "message"}` on one line.
std::shared_ptr<spdlog::logger> make_logger(const LogFlags& flags);

void log(spdlog::logger& logger, LogLevel level, std::string_view message);

}  // namespace consul_sync::cli
