#include "runtime/event_log.h"

#include <string>
#include <tuple>

#include <spdlog/logger.h>

#include "base/catching.h"
#include "base/text.h"

namespace consul_sync {
namespace {

spdlog::level::level_enum level_of(const Event& event) {
  using enum Event::Kind;
  const auto kind = event.kind;
  if (kind == health_changed && event.check->health != Health::passing) return spdlog::level::warn;
  if (kind == failed || kind == agent_failed) return spdlog::level::err;
  if (kind == evicted || kind == contested || kind == restart_requested || kind == watch_failed ||
      kind == warning)
    return spdlog::level::warn;
  return spdlog::level::info;
}

bool is_power_of_ten(int number) {
  while (number > 1 && number % 10 == 0) number /= 10;
  return number == 1;
}

}  // namespace

void log_event(spdlog::logger& logger, const Event& event) {
  const int times = event.repeats + 1;
  if (!is_power_of_ten(times)) return;
  const auto line =
      printable(event.message) + (times > 1 ? " (" + std::to_string(times) + " times in a row)" : "");
  logger.log(level_of(event), spdlog::string_view_t{line});
}

void deliver(const Event& event, const SyncOptions& options) {
  const auto hand_over = [&](const Event& delivered) {
    return catching("the event callback", [&] {
      if (options.logger) log_event(*options.logger, delivered);
      if (options.on_event) options.on_event(delivered);
      return Result<>{};
    });
  };
  if (const auto result = hand_over(event); !result)
    std::ignore = hand_over({.kind = Event::Kind::failed, .message = result.error().message});
}

}  // namespace consul_sync
