#include "status/diagnose.h"

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/ids.h"
#include "status/survey.h"
#include "support/samples.h"

namespace consul_sync::status {
namespace {

using testing::containing;
using testing::must;

Desired declared(std::vector<Service> services, const Owner& owner = "me") {
  return must(resolve_all({{.id = "workload", .services = std::move(services)}}, owner));
}

/// An agent that holds these services and checks, and a catalog that agrees with it.
Snapshot holding(const Desired& registered, const std::vector<CheckState>& checks = {}) {
  std::vector<Service> services;
  for (const auto& [id, registration] : registered) services.push_back(registration.service);
  return {.agent = Observed{services, checks}, .catalog = Observed{services, checks}};
}

/// `name:state` for each finding, with `?` after a service that a wait leaves out.
std::string summary(const Findings& findings) {
  std::string text;
  for (const auto& finding : findings) {
    text.append(text.empty() ? "" : " ").append(finding.service.name).append(":");
    text.append(to_word(finding.state())).append(finding.awaited ? "" : "?");
  }
  return text;
}

TEST_CASE("a query selects one owner's services or every owner's, and never a service with no owner") {
  auto all = declared({{.name = "web"}});
  all.merge(declared({{.name = "db"}}, "you"));
  all["manual"].service = {.name = "manual", .id = "manual"};
  CHECK(summary(diagnose({}, holding(all))) == "web:serving db:serving");
  CHECK(summary(diagnose({.owner = "you"}, holding(all))) == "db:serving");
}

TEST_CASE("an unreadable catalog makes a passing service unconfirmed, and does not hide a failing check") {
  auto snapshot =
      holding(declared({{.name = "db", .id = "db"}, {.name = "web"}}), {{.id = "c", .service = "db"}});
  snapshot.catalog = fail(Error::Kind::denied, "no node:read");
  const auto findings = diagnose({}, snapshot);
  CHECK(summary(findings) == "db:not_serving web:unconfirmed");
  CHECK_FALSE(survey_of(findings, {}).all_passing());
}

TEST_CASE("with inputs, services that are missing, left out, undeclared or outdated are told apart") {
  const auto desired = declared({{.name = "missing"}, {.name = "web", .tags = {"new"}}});
  const auto snapshot = holding(declared({{.name = "dropped"}, {.name = "web", .tags = {"old"}}}));
  Query query{.owner = "me",
              .desired = &desired,
              .left_out = {{"gpu", {.message = "no GPU"}}},
              .compare_fields = true};

  const auto findings = diagnose(query, snapshot);
  REQUIRE(summary(findings) == "dropped:serving? gpu:not_serving? missing:not_serving web:serving");
  CHECK(std::holds_alternative<Undeclared>(findings[0].mismatch.value()));
  CHECK(findings[1].causes.at(0).message == "no GPU");
  CHECK(findings[2].causes.at(0).message == "not registered");
  CHECK(std::get<Outdated>(findings[3].mismatch.value()).fields == std::vector<std::string>{"tags"});

  query.compare_fields = false;
  CHECK_FALSE(diagnose(query, snapshot).at(3).mismatch.has_value());
}

TEST_CASE("a missing service's cause says whether ACLs may hide it, or another owner has its name") {
  const auto desired = declared({{.name = "web"}});
  const auto cause_on = [&](const Snapshot& snapshot) {
    return diagnose({.owner = "me", .desired = &desired}, snapshot).at(0).causes.at(0);
  };
  CHECK(cause_on({}).message == containing("hidden"));
  CHECK(cause_on(holding(declared({{.name = "web"}}, "you"))).other_owner == Owner{"you"});

  auto snapshot = holding(declared({{.name = "db"}}, "you"));
  CHECK(cause_on(snapshot).message == "not registered");
  snapshot.agent.add({.hidden_by_acls = true});
  CHECK(cause_on(snapshot).message == containing("hidden"));
}

TEST_CASE("without inputs, a wait needs one service, and leaves out sidecars and evicted services") {
  auto registered = declared({{.name = "old", .id = "öld"}, {.name = "proxy", .id = sidecar_id("web")}});
  const std::vector<CheckState> checks{{.id = eviction_check_id("öld"), .service = "öld"},
                                       {.id = "listening", .service = sidecar_id("web")}};
  CHECK_FALSE(survey_of(diagnose({}, holding(registered, checks)), {}).all_passing());
  registered.merge(declared({{.name = "web", .id = "web"}}));
  CHECK(survey_of(diagnose({}, holding(registered, checks)), {}).all_passing());

  const Desired nothing;
  CHECK(survey_of({}, {.owner = "me", .desired = &nothing}).all_passing());
}

}  // namespace
}  // namespace consul_sync::status
