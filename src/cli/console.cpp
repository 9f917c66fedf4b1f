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

/// Returns the parts of a message before and after its label. A diagnostic about a file already has a label,
/// which follows its position: `web.hcl:4:5: error: ...`.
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
      err_style_(Style::for_descriptor(STDERR_FILENO)) {}

void Console::print(std::string_view text) {
  clear_progress();
  // Flushing each time keeps results and messages in order when they go to the same file.
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && write_error_ == 0) write_error_ = errno;
}

void Console::note(std::string_view message) { report(LogLevel::info, Colour::cyan, "note:", message); }

void Console::warn(std::string_view message) {
  report(LogLevel::warning, Colour::yellow, "warning:", message);
}

void Console::error(std::string_view message) { report(LogLevel::error, Colour::red, "error:", message); }

void Console::progress(std::string_view line) {
  if (flags_.format != LogFormat::text || flags_.level > LogLevel::info || !is_smart_terminal(STDERR_FILENO))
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

void Console::report(LogLevel level, Colour colour, std::string_view label, std::string_view message) {
  if (level < flags_.level) return;
  if (flags_.format == LogFormat::json) {
    write_stderr(log_line(flags_.format, level, message));
    return;
  }
  clear_progress();
  const auto [place, text] = split_at_label(message, label);
  write_stderr(fmt::format("{}{} {}\n", place, err_style_.paint(colour, label), text));
}

void Console::write_stderr(std::string text) const {
  if (queue_) {
    queue_->write(std::move(text));
  } else {
    std::fwrite(text.data(), 1, text.size(), stderr);
  }
}

void Console::clear_progress() {
  if (showing_progress_) write_stderr("\r\x1b[K");
  showing_progress_ = false;
}

}  // namespace consul_sync::cli
