#include <chrono>
#include <csignal>
#include <string>
#include <utility>

#include <doctest/doctest.h>

#include "config/container/samples.h"
#include "source/docker/container_states.h"

namespace consul_sync::docker {
namespace {

using namespace std::chrono_literals;
using container::Container;
using Happening = ContainerEvent::Kind;

/// Follows one container on a clock that the test moves. Each function returns what was reported.
struct OneContainer {
  explicit OneContainer(ContainerRules rules = {}) : states(std::move(rules)) {}

  std::string event(Happening kind, int signal = 0) {
    states.on_event({kind, container.id, signal}, now, update);
    return after(0s);
  }

  std::string after(Duration span) {
    now += span;
    while (states.take_due(now)) {
      ++inspections;
      states.on_inspected(container, nullptr, now, update);
    }
    last = std::exchange(update, {});
    if (!last.changed.empty()) return "declared";
    return last.stopped.empty() ? "" : last.stopped.begin()->second;
  }

  Container container = testing::web_container();
  ContainerStates states;
  TimePoint now{1h};
  source::SourceUpdate update;
  source::SourceUpdate last;
  int inspections{};
};

constexpr auto is_stopping = "has been sent its stop signal";

TEST_CASE("only the container's own stop signal and SIGKILL withdraw it, and that needs no inspection") {
  for (const int signal : {SIGQUIT, SIGKILL}) {
    OneContainer one;
    one.container.stop_signal = SIGQUIT;
    REQUIRE(one.event(Happening::changed) == "declared");
    for (const int other : {SIGHUP, SIGTERM, 0}) CHECK(one.event(Happening::signalled, other).empty());
    CHECK(one.event(Happening::signalled, signal) == is_stopping);
    CHECK(one.inspections == 1);
  }
}

TEST_CASE("a container that outlives its stop timeout comes back, and no earlier event brings it back") {
  OneContainer one;
  one.container.stop_timeout = 30s;
  one.event(Happening::changed);
  REQUIRE(one.event(Happening::signalled, SIGTERM) == is_stopping);
  CHECK(one.after(30s).empty());
  CHECK(one.event(Happening::changed).empty());
  CHECK(one.after(2s) == "declared");
}

TEST_CASE("a stop signal counts even if it arrives before the first inspection") {
  OneContainer one;
  one.states.on_event({Happening::changed, one.container.id}, one.now, one.update);
  CHECK(one.event(Happening::signalled, SIGTERM).empty());
  CHECK(one.inspections == 1);
}

TEST_CASE("a restarted container is declared at once, even if the event of its end was lost") {
  OneContainer one;
  one.event(Happening::changed);
  one.event(Happening::signalled, SIGTERM);
  one.container.started_at = "second";
  CHECK(one.event(Happening::changed) == "declared");
}

TEST_CASE("a list causes an inspection only of a container that is new, different or missing") {
  OneContainer one;
  const auto list = [&](const std::vector<ListedContainer>& listed) {
    one.states.on_list(listed, one.now);
    return one.after(20s);
  };
  CHECK(list({{one.container.id, "web-1", 1}}) == "declared");
  CHECK(list({{one.container.id, "web-1", 1}}).empty());
  one.container.state = Container::State::paused;
  CHECK(list({{one.container.id, "web-1", 2}}) == "is paused");
  one.container.state = Container::State::running;
  CHECK(list({{one.container.id, "web-1", 1}}) == "declared");
  one.container.state = Container::State::stopped;
  CHECK(list({}) == "has ended");
  CHECK(one.inspections == 4);
}

TEST_CASE("the result of a HEALTHCHECK is fetched and reported again each minute") {
  OneContainer one{{.services = {.follows_healthchecks = true}}};
  one.container.healthcheck = {Health::passing, "healthy"};
  one.event(Happening::changed);
  CHECK(one.after(59s).empty());
  REQUIRE(one.after(1s) == "declared");
  CHECK(one.last.changed.begin()->second.declaration->reports.at(0).output == "healthy");
}

TEST_CASE("a result that Podman stores only after its event is reported a second later") {
  OneContainer one{{.services = {.follows_healthchecks = true}}};
  one.container.healthcheck = {Health::passing, "healthy"};
  const auto event = parse_event(R"({"Type":"container","Action":"health_status","Actor":{"ID":"c"}})");
  CHECK(one.event(event.value().kind) == "declared");
  one.container.healthcheck = {Health::critical, "disk full"};
  REQUIRE(one.after(1s) == "declared");
  CHECK(one.last.changed.begin()->second.declaration->reports.at(0).health == Health::critical);
  CHECK(one.after(59s).empty());
}

TEST_CASE("a failed inspection is an error that removes nothing, and it is tried again") {
  OneContainer one;
  one.event(Happening::changed);
  one.states.on_inspection_failed(one.container.id, {Error::Kind::no_answer, "slow"}, one.now, one.update);
  CHECK(one.update.stopped.empty());
  const auto change = std::exchange(one.update, {}).changed.at("container web-1 (0123456789ab)");
  CHECK(change.error.has_value());
  CHECK_FALSE(change.declaration.has_value());
  CHECK(one.after(10s) == "declared");
}

TEST_CASE("keep_failed keeps only a container that has exited with an error") {
  for (const auto& [exit_code, expected] : {std::pair{0, "has ended"}, {143, "has ended"}, {1, "declared"}}) {
    OneContainer one{{.keep_failed = true}};
    one.event(Happening::changed);
    one.container.state = Container::State::stopped;
    one.container.exit_code = exit_code;
    CHECK(one.event(Happening::ended) == expected);
  }
}

TEST_CASE("the events of both engines are understood") {
  const auto kill =
      parse_event(R"({"Type":"container","Action":"kill","Actor":{"ID":"c","Attributes":{"signal":"3"}}})");
  CHECK(kill.value().signal == SIGQUIT);
  for (const auto* line :
       {R"({"Type":"container","Action":"health_status: healthy","Actor":{"ID":"c"}})",
        R"({"Type":"container","Action":"health_status","Actor":{"ID":"c"}})",
        R"({"Type":"network","Action":"connect","Actor":{"ID":"n","Attributes":{"container":"c"}}})",
        R"({"Type":"network","Action":"connect","Actor":{"ID":"c"}})"})
    CHECK(parse_event(line).value().container == "c");
  for (const auto* line :
       {R"({"Type":"network","Action":"destroy","Actor":{"ID":"n"}})",
        R"({"Type":"container","Action":"exec_start: die","Actor":{"ID":"c"}})", "{", "[]"})
    CHECK_FALSE(parse_event(line).has_value());
}

}  // namespace
}  // namespace consul_sync::docker
