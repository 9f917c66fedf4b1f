#include "plan/planning.h"

namespace consul_sync::testing {
namespace {

Service chosen(std::string id) { return {.name = "web", .port = 80, .id = std::move(id)}; }

TEST_CASE("a plan changes only what we own") {
  const auto ours = agent_with({chosen("web")});
  const auto theirs = agent_with({chosen("web")}, Health::passing, "you");
  const Observed nobodys{{chosen("web")}, {}};
  const Observed empty;
  const struct {
    const char* name;
    std::vector<Service> wanted;
    const Observed& observed;
    PlanOptions options;
    std::string signs;
  } rows[] = {
      {"missing", {chosen("web")}, empty, {{"me"}}, "+"},
      {"settled", {chosen("web")}, ours, {{"me"}}, ""},
      {"forced", {chosen("web")}, ours, {{"me"}, true, true}, "~"},
      {"stale", {}, ours, {{"me"}}, "-"},
      {"stale, and not pruning", {}, ours, {{"me"}, false}, ""},
      {"replaced", {chosen("z")}, ours, {{"me"}}, "+-"},
      {"foreign", {}, theirs, {{"me"}}, ""},
      {"taken", {chosen("web")}, theirs, {{"me"}}, "!"},
      {"taken in another case", {chosen("WEB")}, theirs, {{"me"}}, "!"},
      {"taken by nobody", {chosen("web")}, nobodys, {{"me"}}, "!"},
      {"adopted", {chosen("web")}, nobodys, {{"me", true}}, "~"},
      {"adopting takes no owner's", {chosen("web")}, theirs, {{"me", true}}, "!"},
      {"adopting removes nothing", {}, nobodys, {{"me", true}}, ""},
      {"taken over", {chosen("web")}, theirs, {{"me", false, {"you"}}}, "~"},
      {"taken over and stale", {}, theirs, {{"me", false, {"you"}}}, "-"},
      {"an empty owner owns nothing", {}, nobodys, {{"", false, {""}}}, ""},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    CHECK(outline(plan_for(row.wanted, row.observed, row.options)) == row.signs);
  }
}

TEST_CASE("a check ID that someone else holds is a conflict") {
  auto service = chosen("web");
  auto observed = agent_with({service});
  observed.put(chosen("db"));
  service.checks = {{.probe = TtlProbe{std::chrono::seconds{5}}, .id = "alive"}};
  for (const auto* holder : {"db", "web", ""}) {
    CAPTURE(holder);
    observed.put(CheckState{.id = "alive", .service = holder});
    const auto made = plan_for({service}, observed);
    REQUIRE(outline(made) == "!");
    CHECK(std::get<Conflict>(made.actions[0]).reason == containing("\"alive\""));
  }
}

TEST_CASE("an ID that the agent cannot address is evicted, once") {
  Observed observed{{{.name = "web", .meta = {{"sync-owner", "me"}}, .id = "http://x"}}, {}};
  REQUIRE(outline(plan_for({}, observed)) == "x");
  CHECK_FALSE(std::get<Evict>(plan_for({}, observed).actions[0]).under_way);
  observed.put(CheckState{.id = eviction_check_id("http://x"), .service = "http://x"});
  CHECK(std::get<Evict>(plan_for({}, observed).actions[0]).under_way);
}

TEST_CASE("a removal knows its successor, and the twin that it would harm") {
  const auto made = plan_for({chosen("old")}, agent_with({chosen("OLD")}));
  REQUIRE(outline(made) == "+-");
  const auto& removal = std::get<Remove>(made.actions[1]);
  CHECK(removal.successors == std::vector<ServiceId>{"old"});
  REQUIRE(removal.case_twin);
  CHECK(removal.case_twin->id == "old");
}

TEST_CASE("a service waits for a successor whose ID is someone else's") {
  auto observed = agent_with({chosen("old")});
  observed.put(Service{.name = "theirs", .id = "new"});
  const auto made = plan_for({chosen("new")}, observed);
  REQUIRE(outline(made) == "!-");
  CHECK(std::get<Remove>(made.actions[1]).successors == std::vector<ServiceId>{"new"});
}

TEST_CASE("a check that moves between two of our services is not removed as stale") {
  const Check check{.probe = TtlProbe{std::chrono::seconds{5}}, .id = "alive"};
  const auto observed = agent_with({{.name = "a", .id = "a"}, {.name = "b", .checks = {check}, .id = "b"}});
  const auto made =
      plan_for({{.name = "a", .checks = {check}, .id = "a"}, {.name = "b", .id = "b"}}, observed);
  REQUIRE(outline(made) == "~~");
  const auto& placeholder = std::get<Update>(made.actions[0]).resets.at(0).placeholder;
  CHECK(std::get<Update>(made.actions[1]).stale_checks == std::vector{placeholder.value().id});

  // A service whose turn comes first has its new checks by then, and would never remove a placeholder.
  const auto back =
      plan_for({{.name = "a", .id = "a"}, {.name = "b", .checks = {check}, .id = "b"}},
               agent_with({{.name = "a", .checks = {check}, .id = "a"}, {.name = "b", .id = "b"}}));
  REQUIRE(outline(back) == "~~");
  CHECK(std::get<Update>(back.actions[0]).stale_checks.empty());
  CHECK(!std::get<Update>(back.actions[1]).resets.at(0).placeholder);
}

}  // namespace
}  // namespace consul_sync::testing
