#include "cli/console.h"

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "cli/logger.h"

namespace consul_sync::cli {
namespace {

void write_stderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

/// A diagnostic about a file brings its own label, after its place: `web.hcl:4:5: error: ...`.
std::pair<std::string_view, std::string_view> split_at_label(std::string_view message,
                                                             std::string_view label) {
  if (message.starts_with(fmt::format("{} ", label))) return {"", message.substr(label.size() + 1)};
  const auto at = message.substr(0, message.find('\n')).find(fmt::format(": {} ", label));
  if (at == std::string_view::npos) return {"", message};
  return {message.substr(0, at + 2), message.substr(at + label.size() + 3)};
}

}  // namespace

Console::Console(const LogFlags& flags)
    : flags_(flags),
      out_style_(Style::for_descriptor(STDOUT_FILENO)),
      err_style_(Style::for_descriptor(STDERR_FILENO)),
      logger_(make_logger(flags)) {}

void Console::print(std::string_view text) {
  clear_progress();
  // Flushed each time, so that results and messages stay in order where they share a file.
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && write_error_ == 0) write_error_ = errno;
}

void Console::note(std::string_view message) { report(Severity::info, Colour::cyan, "note:", message); }

void Console::warn(std::string_view message) {
  report(Severity::warning, Colour::yellow, "warning:", message);
}

void Console::error(std::string_view message) { report(Severity::error, Colour::red, "error:", message); }

void Console::progress(std::string_view line) {
  if (flags_.format != LogFormat::text || flags_.level > Severity::info || !is_smart_terminal(STDERR_FILENO))
    return;
  write_stderr(fmt::format("\r{}\x1b[K", line));
  showing_progress_ = true;
}

Result<> Console::finish() {
  clear_progress();
  if (write_error_ == 0) return {};
  return fail(Error::Kind::no_answer,
              "cannot write to standard output: " + std::generic_category().message(write_error_));
}

void Console::report(Severity level, Colour colour, std::string_view label, std::string_view message) {
  if (level < flags_.level) return;
  if (flags_.format == LogFormat::json) {
    log_to(logger_)(level, std::string{message});
    return;
  }
  clear_progress();
  const auto [place, text] = split_at_label(message, label);
  write_stderr(fmt::format("{}{} {}\n", place, err_style_.paint(colour, label), text));
}

void Console::clear_progress() {
  if (showing_progress_) write_stderr("\r\x1b[K");
  showing_progress_ = false;
}

}  // namespace consul_sync::cli
