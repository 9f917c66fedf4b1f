#include "plan/planning.h"

namespace consul_sync::testing {
namespace {

Service checked(Check check, int port = 80, std::string task = {}) {
  return {.name = "web", .port = port, .checks = {std::move(check)}, .task = std::move(task)};
}

Health starting_health(const Plan& made, std::size_t check = 0) {
  return service_of(made.actions.at(0)).checks.at(check).initial_status.value_or(Health::critical);
}

TEST_CASE("a check starts in the status that has been earned") {
  const auto declared = ttl_check("up", Health::passing);
  const struct {
    const char* name;
    Service after;
    Health starts;
  } rows[] = {
      {"a renamed check", checked(ttl_check("ready")), Health::warning},
      {"a check of another type", checked(tcp_check("up")), Health::warning},
      {"another name and type at once", checked(tcp_check("ready")), Health::warning},
      {"a renamed task", checked(declared, 80, "new"), Health::warning},
      {"a new port", checked(declared, 81), Health::critical},
      {"a new service at a new port", checked(declared, 81, "new"), Health::passing},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    CHECK(starting_health(plan_for({row.after}, agent_with({checked(declared)}, Health::warning))) ==
          row.starts);
  }
}

TEST_CASE("health is not taken from a check that stays, a service that stays, or someone else") {
  const auto service = checked(ttl_check("up"));
  auto with_second = service;
  with_second.checks.push_back(ttl_check("second"));
  CHECK(starting_health(plan_for({with_second}, agent_with({service})), 1) == Health::critical);
  CHECK(starting_health(plan_for({service, checked(ttl_check("up"), 80, "twin")}, agent_with({service}))) ==
        Health::critical);
  CHECK(starting_health(plan_for({service}, agent_with({service}, Health::passing, "you"))) ==
        Health::critical);
}

TEST_CASE("a declared status does not apply to a repair") {
  const auto service = checked(ttl_check("up", Health::passing));
  auto observed = agent_with({service});
  observed.erase_check(CheckId{observed.checks_of(id_of(service)).front().id});
  CHECK(starting_health(plan_for({service}, observed)) == Health::critical);
}

TEST_CASE("a check with a chosen ID is made anew for another type or port") {
  const auto with_id = [](Check check) {
    check.id = "alive";
    return check;
  };
  const auto observed = agent_with({checked(with_id(ttl_check("up")))});
  for (const auto& [service, starts] : {std::pair{checked(with_id(tcp_check("up"))), Health::passing},
                                        std::pair{checked(with_id(ttl_check("up")), 81), Health::critical}}) {
    const auto made = plan_for({service}, observed);
    CHECK(std::get<Update>(made.actions.at(0)).resets.size() == 1);
    CHECK(starting_health(made) == starts);
  }
}

TEST_CASE("a new named port or socket path is unproven too") {
  Service service{.name = "web", .checks = {ttl_check("up")}, .ports = {{"http", 80, true}}};
  const auto observed = agent_with({service});
  service.ports[0].port = 81;
  CHECK(starting_health(plan_for({service}, observed)) == Health::critical);
  service = {.name = "web", .checks = {ttl_check("up")}, .socket_path = "/run/new"};
  CHECK(starting_health(plan_for({service}, agent_with({checked(ttl_check("up"), 0)}))) == Health::critical);
}

TEST_CASE("after a half-applied change of port, the old port's check hands nothing on") {
  const auto moved = checked(ttl_check("up"), 81);
  auto observed = agent_with({checked(ttl_check("up"))});
  observed.put(*agent_with({moved}).find(id_of(moved)));
  CHECK(starting_health(plan_for({moved}, observed)) == Health::critical);
}

TEST_CASE("a failing check does not take the status of an equal that is dropped before it") {
  auto service = checked(tcp_check("up", "dropped:1"));
  service.checks.push_back(tcp_check("up", "failing:1"));
  auto observed = agent_with({service});
  auto second = observed.checks_of(id_of(service))[1];
  second.health = Health::critical;
  observed.put(second);
  const auto made = plan_for({checked(service.checks[1])}, observed);
  CHECK(starting_health(made) == Health::critical);
  CHECK(std::get<Update>(made.actions.at(0)).resets.size() == 1);
}

TEST_CASE("maintenance mode follows a service whose task is renamed") {
  const auto service = checked(ttl_check("up"));
  auto observed = agent_with({service});
  observed.put(CheckState{
      .id = maintenance_check_id(id_of(service)), .service = id_of(service), .notes = "disk swap"});
  const auto sent = service_of(plan_for({checked(ttl_check("up"), 80, "new")}, observed).actions.at(0));
  CHECK(sent.checks.at(1).id == maintenance_check_id(sent.id));
  CHECK(sent.checks.at(1).notes == "disk swap");
}

}  // namespace
}  // namespace consul_sync::testing
