#pragma once

#include <memory>
#include <string_view>

#include "cli/logger.h"
#include "cli/style.h"
#include "consul_sync/result.h"

namespace consul_sync::cli {

/// Results go to standard output, and everything else to standard error.
/// Callers pass users' and agents' text through `printable`.
class Console {
 public:
  explicit Console(const LogFlags& flags);

  /// Writes a result as it is, with no newline added.
  void print(std::string_view text);
  [[nodiscard]] Style style() const { return out_style_; }

  /// A message of any number of lines: `warning: ...`, or a JSON record under `--log-format json`.
  void note(std::string_view message);
  void warn(std::string_view message);
  void error(std::string_view message);

  [[nodiscard]] Console for_errors_only() const { return Console{LogFlags{flags_.format, Severity::error}}; }

  /// Shows a line that the next output replaces. Does nothing unless standard error is a terminal.
  void progress(std::string_view line);

  /// For a command that keeps running: timed lines or JSON records on standard error, from any thread.
  [[nodiscard]] const std::shared_ptr<spdlog::logger>& logger() const { return logger_; }

  /// Fails if any result could not be written.
  Result<> finish();

 private:
  void report(Severity level, Colour colour, std::string_view label, std::string_view message);
  void clear_progress();

  LogFlags flags_;
  Style out_style_;
  Style err_style_;
  std::shared_ptr<spdlog::logger> logger_;
  bool showing_progress_{};
  int write_error_{};
};

}  // namespace consul_sync::cli
