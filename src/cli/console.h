#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "cli/logger.h"
#include "cli/style.h"
#include "consul_sync/result.h"

namespace consul_sync::cli {

/// Writes results to standard output, and everything else to standard error.
/// Callers must first pass text from users and agents through `printable`.
class Console {
 public:
  explicit Console(const LogFlags& flags);

  /// Writes a result as it is, with no newline added.
  void print(std::string_view text);
  [[nodiscard]] Style style() const { return out_style_; }

  /// Each prints a message of any number of lines, as `warning: ...` or as a JSON record under `--log-format
  /// json`.
  void note(std::string_view message);
  void warn(std::string_view message);
  void error(std::string_view message);

  [[nodiscard]] Console for_errors_only() const { return Console{LogFlags{flags_.format, LogLevel::error}}; }

  /// Shows a line that the next output replaces. Does nothing unless standard error is a terminal.
  void progress(std::string_view line);

  /// For a command that keeps running. From this call on, messages are queued, and nothing that is written
  /// to standard error blocks the caller.
  void queue_messages() { queue_ = make_log_queue(flags_.format); }
  // These two may be used after that call, from any thread.
  [[nodiscard]] std::shared_ptr<spdlog::logger> logger() const { return make_logger(flags_, queue_); }
  [[nodiscard]] std::uint64_t dropped_lines() const { return queue_->dropped(); }

  /// Fails if any result could not be written.
  Result<> finish();

 private:
  void report(LogLevel level, Colour colour, std::string_view label, std::string_view message);
  void clear_progress();
  void write_stderr(std::string text) const;

  LogFlags flags_;
  Style out_style_;
  Style err_style_;
  std::shared_ptr<LineWriter> queue_;
  bool showing_progress_{};
  int write_error_{};
};

}  // namespace consul_sync::cli
