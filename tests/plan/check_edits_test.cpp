#include "plan/check_edits.h"

#include "plan/planning.h"

namespace consul_sync::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a plan shows a check's edit: the new values, and the old ones where the agent lists them") {
  using Edits = std::vector<FieldChange>;
  constexpr auto unlisted = FieldChange::Kind::unlisted;
  const auto web = [](const std::string& url, Duration interval, const std::string& tag) {
    const HttpProbe probe{.url = url, .headers = {{"Authorization", {"secret"}}}};
    return Service{
        .name = "web", .tags = {tag}, .checks = {{.name = "up", .probe = probe, .interval = interval}}};
  };
  auto agent = agent_with({web("http://a/", 10s, "v1")});
  const auto edits_for = [&](const Service& edited) {
    return std::get<Update>(plan_for({edited}, agent).actions.at(0)).check_edits;
  };
  const FieldChange headers{
      "checks.up.header_names", {}, std::vector<std::string>{"Authorization"}, unlisted};

  CHECK(edits_for(web("http://a/", 10s, "v2")).empty());
  CHECK(edits_for(web("http://a/", 5s, "v2")) == Edits{{"checks.up.http", {}, "http://a/", unlisted},
                                                       headers,
                                                       {"checks.up.interval", {}, "5s", unlisted}});

  auto listed = agent.checks_of(agent.services().begin()->first).front();
  listed.interval = 10s;
  agent.put(listed);
  CHECK(edits_for(web("http://a/", 5s, "v2")) == Edits{{"checks.up.interval", "10s", "5s"}});
  CHECK(edits_for(web("http://b/", 10s, "v1")) ==
        Edits{{"checks.up.http", {}, "http://b/", unlisted}, headers});
}

}  // namespace
}  // namespace consul_sync::testing
