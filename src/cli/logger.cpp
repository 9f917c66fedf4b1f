#include "cli/logger.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include "cli/json_output.h"

namespace consul_sync::cli {
namespace {

struct LevelName {
  std::string_view word;
  LogLevel level;
  spdlog::level::level_enum in_spdlog;
};

constexpr std::array<LevelName, 5> level_names{{{"debug", LogLevel::debug, spdlog::level::debug},
                                                {"info", LogLevel::info, spdlog::level::info},
                                                {"warn", LogLevel::warning, spdlog::level::warn},
                                                {"warning", LogLevel::warning, spdlog::level::warn},
                                                {"error", LogLevel::error, spdlog::level::err}}};

spdlog::level::level_enum to_spdlog(LogLevel level) {
  return std::ranges::find(level_names, level, &LevelName::level)->in_spdlog;
}

class MessageAsJson final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& record, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    const auto text = json_string({record.payload.data(), record.payload.size()});
    out.append(text.data(), text.data() + text.size());
  }

  [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<MessageAsJson>();
  }
};

std::unique_ptr<spdlog::formatter> make_formatter(LogFormat format) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<MessageAsJson>('*').set_pattern(
      format == LogFormat::json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%*})"
                                : "%Y-%m-%dT%H:%M:%S.%eZ %-7l %v");
  return formatter;
}

std::string formatted(spdlog::formatter& formatter, const spdlog::details::log_msg& record) {
  spdlog::memory_buf_t line;
  formatter.format(record, line);
  return {line.data(), line.size()};
}

class QueueSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  QueueSink(LogFormat format, std::shared_ptr<LineWriter> queue)
      : base_sink(make_formatter(format)), queue_(std::move(queue)) {}

 private:
  void sink_it_(const spdlog::details::log_msg& record) override {
    queue_->write(formatted(*formatter_, record));
  }
  void flush_() override {}

  std::shared_ptr<LineWriter> queue_;
};

}  // namespace

void LogFlags::declare(Flags& flags) {
  const auto read_format = [this](const std::string& word) -> Result<> {
    if (word != "text" && word != "json") return expecting("text or json");
    format = word == "json" ? LogFormat::json : LogFormat::text;
    return {};
  };
  const auto read_level = [this](const std::string& word) -> Result<> {
    const auto* named = std::ranges::find(level_names, word, &LevelName::word);
    if (named == level_names.end()) return expecting("debug, info, warn or error");
    level = named->level;
    return {};
  };
  flags.option("log-format", "FORMAT", read_format,
               "How standard error is written: text (the default) or json.");
  flags.option("log-level", "LEVEL", read_level,
               "The lowest level that is logged: debug, info (the default), warn or error.");
}

std::string log_line(LogFormat format, LogLevel level, std::string_view message) {
  return formatted(*make_formatter(format), {"", to_spdlog(level), {message.data(), message.size()}});
}

std::shared_ptr<LineWriter> make_log_queue(LogFormat format) {
  constexpr std::size_t capacity = 1 << 20;
  return std::make_shared<LineWriter>(STDERR_FILENO, capacity, [format](std::uint64_t count) {
    return log_line(format, LogLevel::warning,
                    fmt::format("{} log {} dropped, because standard error was blocked or failing", count,
                                count == 1 ? "line was" : "lines were"));
  });
}

std::shared_ptr<spdlog::logger> make_logger(const LogFlags& flags, std::shared_ptr<LineWriter> queue) {
  auto logger = std::make_shared<spdlog::logger>("consul-sync",
                                                 std::make_shared<QueueSink>(flags.format, std::move(queue)));
  logger->set_level(to_spdlog(flags.level));
  return logger;
}

Log log_to(std::shared_ptr<spdlog::logger> logger) {
  return [sink = std::move(logger)](LogLevel level, const std::string& message) {
    sink->log(to_spdlog(level), spdlog::string_view_t{message});
  };
}

}  // namespace consul_sync::cli
