// Each invariant is broken on purpose, by calls that the product would not make.

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include <doctest/doctest.h>

#include "sim/convergence.h"
#include "sim/request.h"
#include "support/samples.h"

namespace consul_sync::mocks {
namespace {

using namespace std::chrono_literals;
using testing::must;
using testing::ttl_check;

/// An agent with ACLs that holds the declared service `web`, with one critical check, and a foreign service.
class CheckerFixture {
 public:
  CheckerFixture() {
    declare("w", spec);
    ours.meta["sync-owner"] = "me";
    ours.checks.front().initial_status = Health::critical;
    must(earlier_process->register_service(ours));
    must(by_operator->register_service({.name = "theirs"}));
  }

  void declare(const std::string& workload, const ServiceSpec& service) {
    declarations.declare(workload, {service}, environment.next_event());
    checker.told_of(workload);
  }

  void list() {
    auto request = checker.begin_request(RequestRecord::Learns::on_completion);
    checker.resume_request(request);
    must(checker.services({}));
    must(checker.checks({}));
    checker.complete_request(request);
    checker.finish_list();
  }

  /// Makes the call as a request of its own, and returns the violation, or "" if there is none.
  std::string verdict_on(const std::function<Result<>()>& call) {
    auto request = checker.begin_request(RequestRecord::Learns::on_completion);
    checker.resume_request(request);
    std::string verdict;
    try {
      must(call());
    } catch (const Violation& violation) {
      verdict = violation.what();
    }
    checker.complete_request(request);
    return verdict;
  }

  std::string verdict_on_registering(const Service& service) {
    return verdict_on([&] { return checker.register_service(service); });
  }
  std::string verdict_on_removing(const ServiceId& id) {
    return verdict_on([&] { return checker.deregister_service(id, {}); });
  }

  Environment environment{{.management_token = Secret{"management"}}};
  Secret earlier_token{environment.create_token(Secret{"earlier"})};
  std::unique_ptr<Agent> earlier_process{environment.agent.connect(earlier_token)};
  std::unique_ptr<Agent> by_operator{environment.agent.backdoor()};
  Declarations declarations{"me"};
  InvariantChecker checker{environment, declarations, {}, environment.create_token(Secret{"mine"})};
  ServiceSpec spec{.name = "web", .id = "web", .checks = {{.id = "c", .status = Health::warning}}};
  Service ours{to_service("me", spec)};
};

TEST_CASE_FIXTURE(CheckerFixture, "the checker objects to a write to what is foreign") {
  must(by_operator->register_check("web", ttl_check("added"), {}));
  list();
  CHECK(verdict_on_removing("theirs") == R"(owner me touched the foreign service "theirs")");
  CHECK(verdict_on([&] { return checker.deregister_check("added", {}); }) ==
        R"(owner me touched the foreign check "added")");
}

TEST_CASE_FIXTURE(CheckerFixture,
                  "the checker lets a foreign case twin be registered again, but only unchanged") {
  must(by_operator->register_service({.name = "twin", .id = "WEB"}));
  const auto twin = *environment.node().local.find_service("WEB");
  declarations.declare("w", {}, environment.next_event());
  list();
  CHECK(verdict_on_registering(twin) == R"(owner me touched the foreign service "WEB")");
  CHECK(verdict_on_removing("web") == "");
  CHECK(is_displaced_twin("WEB", checker, environment));

  auto changed = twin;
  changed.port = 1;
  CHECK(verdict_on_registering(changed) == R"(owner me touched the foreign service "WEB")");
  CHECK(verdict_on_registering(twin) == "");
  CHECK_FALSE(is_displaced_twin("WEB", checker, environment));
}

TEST_CASE_FIXTURE(CheckerFixture,
                  "the checker objects to removing a wanted service, or one that awaits a successor") {
  list();
  CHECK(verdict_on_removing("web") == R"(owner me removed the wanted service "web")");
  declare("w", {.name = "web", .id = "successor"});
  CHECK(verdict_on_removing("web") == R"(owner me did not wait for every successor of "web")");
}

TEST_CASE_FIXTURE(CheckerFixture, "the checker objects to invented health") {
  list();
  CHECK(verdict_on([&] { return checker.deregister_check("c", {}); }) ==
        R"(owner me left no check on "web")");
  auto edited = ours;
  edited.checks.push_back(ttl_check("new", Health::passing));
  CHECK(verdict_on_registering(edited) == R"(owner me invented health for "web")");
  auto moved = ours;
  moved.port = 81;
  moved.checks = {ttl_check("declared", Health::warning)};
  CHECK(verdict_on_registering(moved) == R"(owner me invented health for "web")");
}

TEST_CASE_FIXTURE(CheckerFixture, "the checker lets health be carried over for a minute") {
  must(earlier_process->update_ttl("c", Health::passing, "", {}));
  list();
  must(by_operator->deregister_service("web", {}));
  ours.checks.front().initial_status = Health::passing;
  SUBCASE("in time") {
    environment.stall(59s);
    CHECK(verdict_on_registering(ours) == "");
  }
  SUBCASE("too late") {
    environment.stall(61s);
    CHECK(verdict_on_registering(ours) ==
          R"(owner me carried over health that was seen too long ago for "web")");
  }
}

TEST_CASE_FIXTURE(CheckerFixture, "the checker objects to losing maintenance mode") {
  must(by_operator->set_maintenance("web", "why", {}));
  list();
  CHECK(verdict_on([&] { return checker.set_maintenance("web", {}, {}); }) ==
        R"(owner me ended maintenance unasked on "web")");
  must(by_operator->deregister_service("web", {}));
  list();
  CHECK(verdict_on_registering(ours) == R"(owner me lost maintenance mode in repairing "web")");
}

TEST_CASE_FIXTURE(CheckerFixture, "the checker objects to two writes at once for one service") {
  list();
  auto earlier = checker.begin_request(RequestRecord::Learns::on_completion);
  CHECK(verdict_on_registering(ours) == "");
  checker.resume_request(earlier);
  CHECK_THROWS_WITH((void)checker.register_service(ours),
                    R"(owner me had two writes under way at once for "web")");
}

TEST_CASE_FIXTURE(CheckerFixture,
                  "the checker objects to a removal that a deleted token keeps from the catalog") {
  environment.delete_token(earlier_token);
  declarations.declare("w", {}, environment.next_event());
  list();
  CHECK(verdict_on_removing("web") == "");
  CHECK_THROWS_WITH(expect_removals_in_catalog(checker, environment),
                    R"(owner me removed "web", but left it in the catalog)");
}

TEST_CASE_FIXTURE(CheckerFixture,
                  "a suspended request goes on where it stopped, with the replies that it had") {
  std::size_t services_seen = 0;
  const auto code = [&](Agent& agent) -> Request::Completion {
    const auto services = agent.services({});
    (void)agent.checks({});
    return [&services_seen, count = services ? services->size() : 0](TimePoint) { services_seen = count; };
  };
  Pacing pacing;
  Request request{code, RequestRecord::Learns::on_completion, environment, checker, pacing};
  environment.agent.clear_requests();
  environment.agent.inject({.kind = Fault::Kind::delay, .delay = 3s});

  request.perform();
  CHECK_FALSE(request.is_performed());
  CHECK(request.due() == environment.now() + 3s);
  must(by_operator->deregister_service("theirs", {}));
  environment.stall(3s);
  request.perform();
  REQUIRE(request.is_performed());
  request.complete();
  CHECK(services_seen == 2);
  CHECK(environment.agent.requests().size() == 2);
}

}  // namespace
}  // namespace consul_sync::mocks
