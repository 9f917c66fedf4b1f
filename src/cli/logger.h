#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/line_writer.h"
#include "base/log.h"
#include "cli/flags.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace consul_sync::cli {

enum class LogFormat { text, json };

struct LogFlags {
  LogFormat format{LogFormat::text};
  LogLevel level{LogLevel::info};

  void declare(Flags& flags);
};

/// Returns one line of the log, with its newline: `TIME LEVEL message`, or `{"time", "level", "message"}`.
std::string log_line(LogFormat format, LogLevel level, std::string_view message);

/// Returns a writer for standard error that never blocks its callers, and logs how many lines it has dropped.
std::shared_ptr<LineWriter> make_log_queue(LogFormat format);

/// Returns a logger that writes lines like those of `log_line` to the queue.
std::shared_ptr<spdlog::logger> make_logger(const LogFlags& flags, std::shared_ptr<LineWriter> queue);

Log log_to(std::shared_ptr<spdlog::logger> logger);

}  // namespace consul_sync::cli
