#include "cli/logger.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "cli/json_output.h"

namespace consul_sync::cli {
namespace {

struct LevelName {
  std::string_view word;
  Severity level;
  spdlog::level::level_enum in_spdlog;
};

constexpr std::array<LevelName, 5> level_names{{{"debug", Severity::debug, spdlog::level::debug},
                                                {"info", Severity::info, spdlog::level::info},
                                                {"warn", Severity::warning, spdlog::level::warn},
                                                {"warning", Severity::warning, spdlog::level::warn},
                                                {"error", Severity::error, spdlog::level::err}}};

spdlog::level::level_enum to_spdlog(Severity level) {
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
               "The least that is logged: debug, info (the default), warn or error.");
}

std::shared_ptr<spdlog::logger> make_logger(const LogFlags& flags) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<MessageAsJson>('*').set_pattern(
      flags.format == LogFormat::json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%*})"
                                      : "%Y-%m-%dT%H:%M:%S.%eZ %-7l %v");
  auto logger =
      std::make_shared<spdlog::logger>("consul-sync", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_formatter(std::move(formatter));
  logger->set_level(to_spdlog(flags.level));
  return logger;
}

daemon::Log log_to(std::shared_ptr<spdlog::logger> logger) {
  return [sink = std::move(logger)](Severity level, const std::string& message) {
    sink->log(to_spdlog(level), spdlog::string_view_t{message});
  };
}

}  // namespace consul_sync::cli
