#include <chrono>
#include <csignal>
#include <map>
#include <string>
#include <utility>
#include <vector>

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
    states.on_event({kind, container.id, signal, container.exit_code}, now, update);
    return after(0s);
  }

  std::string after(Duration span) {
    now += span;
    while (states.take_due(now)) {
      ++inspections;
      states.on_inspected(container, nullptr, now, update);
    }
    last = std::exchange(update, {});
    if (!last.changed.empty()) {
      const auto& omissions = last.changed.begin()->second.declaration->omissions;
      return omissions.empty() ? "declared" : "left out";
    }
    return last.stopped.empty() ? "" : last.stopped.begin()->second;
  }

  /// The container ends after running for `span`, and its restart policy starts it again.
  std::string crash_after(Duration span) {
    after(span);
    container.state = Container::State::restarting;
    container.run_length = span;
    container.exit_code = 1;
    ++container.restarts;
    event(Happening::ended);
    container.state = Container::State::running;
    container.run_length = 0s;
    container.exit_code = 0;
    container.started_at += "+";
    return event(Happening::started);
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
  CHECK(list({}) == "exited with 0");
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
  CHECK(one.after(8s).empty());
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
  for (const auto& [exit_code, expected] :
       {std::pair{0, "exited with 0"}, {143, "exited with 143"}, {1, "declared"}}) {
    OneContainer one{{.keep_failed = true}};
    one.event(Happening::changed);
    one.container.state = Container::State::stopped;
    one.container.exit_code = exit_code;
    CHECK(one.event(Happening::ended) == expected);
  }
}

TEST_CASE("a container that keeps restarting is left out until it has outlived its last run twice over") {
  for (const auto& [run, proof] : {std::pair{1s, 10s}, {20s, 40s}}) {
    OneContainer one;
    one.container.asks_to_publish = true;
    one.event(Happening::started);
    CHECK(one.crash_after(run) == "declared");
    CHECK(one.crash_after(run) == "left out");
    REQUIRE(one.crash_after(run) == "left out");
    const auto& declaration = *one.last.changed.begin()->second.declaration;
    CHECK(declaration.workloads.empty());
    CHECK(declaration.omissions.at(0).message.find("3 times, and last exited with 1") != std::string::npos);
    CHECK(one.after(proof - 1s).empty());
    CHECK(one.after(1s) == "declared");
    CHECK(one.crash_after(1h) == "declared");
  }
}

TEST_CASE("with a label named signal, which hides the signal's number, any signal withdraws the container") {
  OneContainer one;
  one.container.labels.push_back({"signal", "noise"});
  one.event(Happening::changed);
  CHECK(one.event(Happening::signalled, 0) == is_stopping);
  CHECK(one.after(12s) == "declared");
}

TEST_CASE("a result that is in use gets one more period before it counts as stale") {
  OneContainer one{{.services = {.follows_healthchecks = true}}};
  const auto is_reported = [&] { return !one.last.changed.begin()->second.declaration->reports.empty(); };
  one.container.healthcheck = {Health::critical, "unhealthy", 5s};
  one.event(Happening::changed);
  one.container.healthcheck->is_stale = true;
  REQUIRE(one.event(Happening::changed) == "declared");
  CHECK(is_reported());
  REQUIRE(one.after(5s) == "declared");
  CHECK_FALSE(is_reported());
  one.container.healthcheck->is_stale = false;
  REQUIRE(one.after(60s) == "declared");
  CHECK(is_reported());
}

TEST_CASE(
    "a HEALTHCHECK that runs again starts passing, unless the container has lost its traffic meanwhile") {
  OneContainer one{{.services = {.follows_healthchecks = true}}};
  const auto first_status = [&] {
    REQUIRE(one.event(Happening::changed) == "declared");
    const auto& workload = one.last.changed.begin()->second.declaration->workloads.at(0);
    return workload.services.at(0).checks.back().initial_status;
  };
  one.container.healthcheck = {Health::passing, "healthy", 5s};
  one.container.healthcheck->is_stale = true;
  one.event(Happening::changed);
  one.container.healthcheck->is_stale = false;
  CHECK(first_status() == Health::passing);
  one.container.state = Container::State::paused;
  one.event(Happening::changed);
  one.container.state = Container::State::running;
  CHECK_FALSE(first_status());
}

TEST_CASE("a second Compose service on one image is refused, and gets the name only once the first is gone") {
  std::map<std::string, Container> containers;
  for (const std::string name : {"api", "worker"}) {
    containers[name] = testing::web_container(
        {{"com.docker.compose.project", "shop"}, {"com.docker.compose.service", name}});
    containers[name].id = containers[name].name = name;
  }
  ContainerStates states{{}};
  TimePoint now{1h};
  source::SourceUpdate update;
  const auto services_of_each = [&] {
    while (const auto id = states.take_due(now))
      states.on_inspected(containers.at(*id), nullptr, now, update);
    std::string text;
    const auto reported = std::exchange(update, {});
    for (const auto& [unit, change] : reported.changed)
      text += std::to_string(change.declaration->workloads.size()) + (change.error ? " refused;" : ";");
    return text;
  };
  states.on_event({Happening::started, "api"}, now, update);
  CHECK(services_of_each() == "1;");
  states.on_event({Happening::started, "worker"}, now, update);
  CHECK(services_of_each() == "1 refused;0 refused;");
  states.on_event({Happening::removed, "api"}, now, update);
  CHECK(services_of_each().empty());
  now += 10s;
  CHECK(services_of_each() == "1;");
}

TEST_CASE("a list is split into its objects wherever its pieces end, and a large one is cut") {
  const std::string small = R"({"Id": "a", "Labels": {"x": "}\"{\\"}})";
  const auto large = R"({"Id": "b", "Note": ")" + std::string(most_object_bytes, 'x') + R"("})";
  ObjectSplitter splitter{most_object_bytes};
  std::vector<ObjectSplitter::Object> objects;
  for (const char next : "[" + small + ",\n") {
    for (auto& object : splitter.add({&next, 1})) objects.push_back(std::move(object));
  }
  CHECK(objects.at(0).text == small);
  CHECK_FALSE(splitter.is_whole_list());
  const auto last = splitter.add(large + "]\n").at(0);
  CHECK(last.is_cut);
  CHECK(container_id_in(last.text) == "b");
  CHECK(splitter.is_whole_list());
  for (const auto* other : {"", "null", "{}", "[1]", "[{]", "[][]"}) {
    ObjectSplitter fresh{most_object_bytes};
    fresh.add(other);
    CHECK_FALSE(fresh.is_whole_list());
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
