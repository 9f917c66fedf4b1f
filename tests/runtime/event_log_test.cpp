#include "runtime/event_log.h"

#include <sstream>

#include <doctest/doctest.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/ostream_sink.h>

namespace consul_sync::testing {
namespace {

TEST_CASE("the log folds a failure that repeats, and keeps users' text as text") {
  std::ostringstream lines;
  int callbacks = 0;
  const SyncOptions options{.on_event = [&](const Event&) { ++callbacks; },
                            .logger = std::make_shared<spdlog::logger>(
                                "test", std::make_shared<spdlog::sinks::ostream_sink_st>(lines))};
  options.logger->set_pattern("%l %v");
  for (int i = 0; i < 150; ++i)
    deliver({.kind = Event::Kind::failed, .message = "{} %s\n", .repeats = i}, options);
  CHECK(lines.str() ==
        "error {} %s\\n\nerror {} %s\\n (10 times in a row)\nerror {} %s\\n (100 times in a row)\n");
  CHECK(callbacks == 150);
}

TEST_CASE("a check that stops passing is a warning") {
  std::ostringstream lines;
  spdlog::logger logger{"test", std::make_shared<spdlog::sinks::ostream_sink_st>(lines)};
  logger.set_pattern("%l");
  for (const auto health : {Health::critical, Health::warning, Health::passing})
    log_event(logger, {.kind = Event::Kind::health_changed, .check = CheckState{.health = health}});
  CHECK(lines.str() == "warning\nwarning\ninfo\n");
}

}  // namespace
}  // namespace consul_sync::testing
