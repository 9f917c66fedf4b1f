#include "consul_sync/plan.h"

#include "model/marks.h"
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
    PassOptions options;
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
    CHECK(std::get<Conflict>(made.actions[0]).reason.message == containing("\"alive\""));
  }
}

TEST_CASE("an ID that the agent cannot address is evicted, once") {
  Observed observed{{{.name = "web", .meta = {{"sync-owner", "me"}}, .id = "http://x"}}, {}};
  REQUIRE(outline(plan_for({}, observed)) == "x");
  CHECK_FALSE(std::get<Evict>(plan_for({}, observed).actions[0]).under_way);
  observed.put(CheckState{.id = eviction_check_id("http://x"), .service = "http://x"});
  CHECK(std::get<Evict>(plan_for({}, observed).actions[0]).under_way);
}

TEST_CASE("a declared case twin is written again after the removal that takes it out of the catalog") {
  const auto made = plan_for({chosen("old")}, agent_with({chosen("OLD")}));
  REQUIRE(outline(made) == "+-~");
  CHECK(service_of(made.actions[2]).id == "old");
}

TEST_CASE("someone else's case twin is put back as listed, unless it is critical") {
  auto observed = agent_with({chosen("WEB")});
  observed.put(chosen("web"));
  const auto twins = std::get<Remove>(plan_for({}, observed).actions.at(0)).case_twins;
  REQUIRE(twins.size() == 1);
  CHECK(twins[0].service == chosen("web"));
  observed.put(CheckState{.id = "theirs", .service = "web", .health = Health::critical});
  CHECK(std::get<Remove>(plan_for({}, observed).actions.at(0)).case_twins.empty());
}

TEST_CASE("a replaced service stays until all its successors are registered") {
  const auto removal_waits = [](const std::vector<ServiceId>& failing) {
    bool waits = false;
    run_pass(desired_of({chosen("a"), chosen("b")}), agent_with({chosen("old")}), {{"me"}},
             [&](std::span<const Turn> one) {
               const auto& turn = one.front();
               if (std::holds_alternative<Remove>(turn.action)) waits = turn.obstacle.has_value();
               const bool fails = std::ranges::count(failing, service_of(turn.action).id) > 0;
               return std::vector{fails ? std::nullopt : std::optional{Outcome::done}};
             });
    return waits;
  };
  CHECK_FALSE(removal_waits({}));
  CHECK(removal_waits({"a"}));
  CHECK(removal_waits({"b"}));
}

TEST_CASE("a check that moves between two of our services leaves a placeholder, which is then removed") {
  const Check check{.probe = TtlProbe{std::chrono::seconds{5}}, .id = "alive"};
  const auto observed = agent_with({{.name = "a", .id = "a"}, {.name = "b", .checks = {check}, .id = "b"}});
  const auto made =
      plan_for({{.name = "a", .checks = {check}, .id = "a"}, {.name = "b", .id = "b"}}, observed);
  REQUIRE(outline(made) == "~~");
  const auto& placeholder = std::get<Update>(made.actions[0]).resets.at(0).placeholder;
  CHECK(std::get<Update>(made.actions[1]).stale_checks == std::vector{placeholder.value().id});

  // If the service that gives the check up comes first, it removes the check, and the other registers it.
  const auto back =
      plan_for({{.name = "a", .id = "a"}, {.name = "b", .checks = {check}, .id = "b"}},
               agent_with({{.name = "a", .checks = {check}, .id = "a"}, {.name = "b", .id = "b"}}));
  REQUIRE(outline(back) == "~~");
  CHECK(std::get<Update>(back.actions[0]).stale_checks == std::vector<CheckId>{"alive"});
  CHECK(std::get<Update>(back.actions[1]).resets.empty());
}

TEST_CASE("a service whose digest is unconfirmed is written again") {
  auto observed = agent_with({chosen("web")});
  auto half_written = *observed.find("web");
  marks::make_unconfirmed(half_written);
  observed.put(half_written);
  CHECK(outline(plan_for({chosen("web")}, observed)) == "~");
}

TEST_CASE("plan_changes gives the library's users the same plan") {
  const std::vector<Workload> workloads{{"w", {chosen("edited"), chosen("new"), chosen("taken")}}};
  auto edited = chosen("edited");
  edited.port = 81;
  std::vector<Service> listed{chosen("taken")};
  for (const auto& [id, registration] : desired_of({edited, {.name = "old", .id = "old"}}))
    listed.push_back(registration.service);

  const auto changes = must(plan_changes(workloads, listed, {}, {.owner = "me"}));
  REQUIRE(changes.size() == 4);
  CHECK(changes[0] ==
        Change{Change::Kind::update, "edited", "web", "w", {{"port", std::int64_t{81}, std::int64_t{80}}}});
  CHECK(changes[1] == Change{Change::Kind::add, "new", "web", "w"});
  CHECK(changes[2].kind == Change::Kind::conflict);
  CHECK(changes[2].error.value().remedy == Remedy::adopt);
  CHECK(changes[3] == Change{Change::Kind::remove, "old", "old"});

  CHECK(must(plan_changes(workloads, listed, {}, {.owner = "me", .prune = false})).size() == 3);
  CHECK(error_of(plan_changes({}, listed, {}, {})) == containing("owner"));
}

}  // namespace
}  // namespace consul_sync::testing
