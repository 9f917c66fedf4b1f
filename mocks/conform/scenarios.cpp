#include "conform/scenarios.h"

#include <array>
#include <chrono>
#include <string>
#include <utility>

#include "conform/trial.h"

namespace consul_sync::mocks::conform {
namespace {

using namespace std::chrono_literals;

constexpr Needs any_registrar{};
constexpr Needs edits{.edits = true};
constexpr Needs running{.running = true};
constexpr Needs running_edits{.edits = true, .running = true};

Fault lost_request() { return {.kind = Fault::Kind::drop_before}; }
Fault lost_reply() { return {.kind = Fault::Kind::drop_after}; }
Fault answer(int status, int times) {
  return {.kind = Fault::Kind::status, .status = status, .times = times};
}

Fault on(Operation operation, Fault fault, std::string subject = {}) {
  fault.operations = {operation};
  fault.subject = std::move(subject);
  return fault;
}

/// Starts the registrar, and waits until a registration has met the fault.
void start_under(Trial& trial, Fault fault) {
  trial.inject(on(Operation::register_service, std::move(fault)));
  trial.start();
  trial.await_fault();
}

/// Drops `web` once it is registered, and waits until its removal has met the fault.
void drop_under(Trial& trial, Fault fault) {
  trial.set_up();
  trial.inject(on(Operation::deregister_service, std::move(fault)));
  trial.drop("web");
  trial.declare();
  trial.await_fault();
}

void edit_tag(Trial& trial) {
  trial.service("web").retag({"v2"});
  trial.declare();
  trial.expect_declared();
}

// To add a scenario, add it here, and give tests/mocks/conform/registrar.py a bug of the same name.
constexpr auto scenarios = std::to_array<Scenario>({
    {"no-fault", Promise::keep_healthy, any_registrar, "Nothing goes wrong.",
     "Register each service of $CONSUL_SYNC_DECLARED at $CONSUL_HTTP_ADDR, with its address, port, tags, "
     "meta and checks.",
     [](Trial& trial) {
       trial.start();
       trial.expect_declared();
     }},
    {"odd-tags", Promise::keep_healthy, edits,
     "Tags hold spaces, commas, quotes, percent signs and other scripts.",
     "Pass each tag on byte for byte, through a JSON library.",
     [](Trial& trial) {
       trial.service("web").tags = {"a b,c", "50%25?x#y", R"(say "hi"\)", "größe-大"};
       trial.start();
       trial.expect_declared();
     }},
    {"late-agent", Promise::keep_healthy, any_registrar,
     "The agent closes every connection for the first two seconds.", "Keep trying until the agent answers.",
     [](Trial& trial) {
       trial.inject({.kind = Fault::Kind::drop_before, .times = Fault::until_cleared});
       trial.start();
       trial.await_fault();
       trial.pause(2s);
       trial.clear_faults();
       trial.expect_declared();
     }},
    {"lost-request", Promise::keep_healthy, any_registrar,
     "The first registration never reaches the agent, and its connection is closed.",
     "Send a request again if it got no reply.",
     [](Trial& trial) {
       start_under(trial, lost_request());
       trial.expect_declared();
     }},
    {"hung-reply", Promise::keep_healthy, any_registrar,
     "The agent stores the first registration, and never answers it.",
     "Give every request a timeout, and go on after it.",
     [](Trial& trial) {
       start_under(trial, {.kind = Fault::Kind::delay, .delay = 24h});
       trial.expect_declared();
     }},
    {"server-errors", Promise::keep_healthy, any_registrar, "The first three registrations get 500.",
     "Try again after a 5xx, for as long as the service is declared.",
     [](Trial& trial) {
       start_under(trial, answer(500, 3));
       trial.expect_declared();
     }},
    {"throttled", Promise::keep_healthy, any_registrar, "The first two registrations get 429.",
     "Wait after a 429, and try again. Unlike other 4xx, it is temporary.",
     [](Trial& trial) {
       start_under(trial, answer(429, 2));
       trial.expect_declared();
     }},
    {"refused-service", Promise::keep_healthy, edits,
     "The agent refuses one service with 400, every time, and would accept the others.",
     "Handle each service's error apart, and go on with the next service.",
     [](Trial& trial) {
       trial.add("auth").is_judged = false;
       trial.inject(on(Operation::register_service, answer(400, Fault::until_cleared), "auth"));
       trial.start();
       trial.await_fault();
       trial.expect_declared();
     }},
    {"wiped-agent", Promise::keep_healthy, running, "The agent restarts with an empty data directory.",
     "Compare with /v1/agent/services regularly, and register what is missing.",
     [](Trial& trial) {
       trial.set_up();
       trial.wipe_agent();
       trial.expect_declared();
     }},
    {"deleted-service", Promise::keep_healthy, running,
     "Someone deregisters a service that is still declared.",
     "Compare with /v1/agent/services regularly, and register what is missing.",
     [](Trial& trial) {
       trial.set_up();
       trial.delete_service(trial.first_name());
       trial.expect_declared();
     }},
    {"edit-keeps-health", Promise::keep_healthy, edits, "A tag of a passing service is edited.",
     "Register again under the same service ID and check IDs, with no removal first.",
     [](Trial& trial) {
       trial.set_up();
       trial.keep(gets_traffic("web"));
       edit_tag(trial);
     }},
    {"restart-keeps-health", Promise::keep_healthy, running_edits,
     "The registrar is killed and started again, with one more service.",
     "Recognise your services at the start, and leave those that are right as they are.",
     [](Trial& trial) {
       trial.set_up();
       trial.keep(gets_traffic("web"));
       trial.kill_registrar();
       trial.add("api");
       trial.start();
       trial.expect_declared();
     }},
    {"half-written-file", Promise::keep_healthy, edits,
     "The definition file is cut off in the middle, and later is whole again, with one more service.",
     "Keep the last good services while the file cannot be parsed, and read it again later.",
     [](Trial& trial) {
       trial.set_up();
       trial.keep(gets_traffic("web"));
       trial.keep(gets_traffic("db"));
       trial.declare_half_a_file();
       trial.watch();
       trial.add("api");
       trial.declare();
       trial.expect_declared();
     }},
    {"idle", Promise::keep_healthy, running,
     "Nothing changes. Each needless registration restarts the service's checks.",
     "Write only what differs. The agent adds defaults, such as Weights, so compare only the fields that you "
     "send.",
     [](Trial& trial) {
       trial.set_up();
       trial.expect_no_writes();
     }},

    {"dropped-service", Promise::remove_dead, edits, "A service is dropped from the file.",
     "Mark your services, in Meta for example, and deregister the marked ones that are not declared.",
     [](Trial& trial) {
       trial.set_up();
       trial.drop("web");
       trial.declare();
       trial.expect_declared();
     }},
    {"dropped-while-down", Promise::remove_dead, running_edits,
     "The registrar is killed, a service is dropped, and the registrar starts again.",
     "Find your services by a mark on the agent, and not by what this process remembers.",
     [](Trial& trial) {
       trial.set_up();
       trial.kill_registrar();
       trial.drop("web");
       trial.start();
       trial.expect_declared();
     }},
    {"dropped-check", Promise::remove_dead, edits, "One of a service's two checks is dropped from the file.",
     "The agent keeps checks that a registration leaves out. Give each check a CheckID of your own, and "
     "deregister those of your IDs that are no longer declared.",
     [](Trial& trial) {
       trial.service("web").checks = 2;
       trial.set_up();
       const auto before = trial.instance("web").checks.size();
       trial.service("web").checks = 1;
       trial.declare();
       trial.expect(has_fewer_checks_than("web", before));
       trial.expect_declared();
     }},
    {"deleted-check", Promise::remove_dead, running,
     "Someone deregisters a service's checks, so it would stay passing if it died.",
     "Compare with /v1/agent/checks too, and register what is missing.",
     [](Trial& trial) {
       trial.set_up();
       trial.delete_checks(trial.first_name());
       trial.expect_declared();
     }},
    {"moved-service", Promise::remove_dead, edits,
     "A service moves to another port, and the old port stops working.",
     "Register the service and its checks again when the port changes, and leave no instance at the old "
     "port.",
     [](Trial& trial) {
       trial.set_up();
       trial.move("web");
       trial.declare();
       trial.expect_declared();
     }},
    {"lost-reply", Promise::remove_dead, any_registrar,
     "The agent stores the first registration, and its reply is lost.",
     "A request with no reply may have worked. Send it again under the same ID, and then finish the rest.",
     [](Trial& trial) {
       start_under(trial, lost_reply());
       trial.watch();
       trial.expect_declared();
     }},
    {"refused-removal", Promise::remove_dead, edits, "The first two removals of a dropped service get 500.",
     "Forget a service only when its removal has succeeded.",
     [](Trial& trial) {
       drop_under(trial, answer(500, 2));
       trial.expect_declared();
     }},
    {"already-removed",
     Promise::remove_dead,
     {.edits = true, .current_profile = true},
     "A removal works but its reply is lost, and current Consul answers a repeat with 404. Then a service is "
     "added.",
     "Take 404 for a removal to mean that the service is gone.",
     [](Trial& trial) {
       drop_under(trial, lost_reply());
       trial.add("api");
       trial.declare();
       trial.expect_declared();
     }},
    {"late-write", Promise::remove_dead, running_edits,
     "A registration that got no reply reaches the agent after its service has been removed.",
     "Look for your own undeclared services regularly, and not only when the file changes.",
     [](Trial& trial) {
       trial.set_up();
       trial.inject(on(Operation::register_service, lost_request(), "web"));
       trial.service("web").retag({"v2"});
       trial.declare();
       trial.await_fault();
       trial.drop("web");
       trial.declare();
       trial.await_declared();
       trial.deliver_lost_registration();
       trial.expect_declared();
     }},
    {"slashes-in-tags", Promise::remove_dead, edits,
     "A service whose tag holds a URL is dropped from the file.",
     "Keep tags out of IDs. Consul redirects the removal of an ID that has //, and the service stays.",
     [](Trial& trial) {
       trial.service("web").tags = {"urlprefix-/old redirect=301,https://example.test/new"};
       trial.set_up();
       trial.drop("web");
       trial.declare();
       trial.expect_declared();
     }},
    {"traffic-before-check", Promise::remove_dead, edits,
     "A new service's application is not ready, so its check fails.",
     "Send a service and its checks in one request, with no Status. A service with no check is passing.",
     [](Trial& trial) {
       trial.make_sick("web");
       trial.keep(gets_no_traffic("web"));
       trial.start();
       trial.expect_declared();
     }},
    {"traffic-during-removal", Promise::remove_dead, edits,
     "A service whose check fails is dropped from the file.",
     "Deregister only the service, which takes its checks along. A service with no check is passing.",
     [](Trial& trial) {
       trial.make_sick("web");
       trial.set_up();
       trial.keep(gets_no_traffic("web"));
       trial.drop("web");
       trial.declare();
       trial.await_declared();
     }},

    {"foreign-service", Promise::spare_others, any_registrar, "Someone else's service is on the agent.",
     "Mark your services, in Meta for example, and remove only those.",
     [](Trial& trial) {
       trial.add_neighbour("billing-1", "billing");
       trial.set_up();
       trial.watch();
     }},
    {"similar-id", Promise::spare_others, edits,
     "A service is dropped. Someone else's has the same name, and an ID that begins with the same text.",
     "Recognise your services by a mark or by the whole ID, and not by a name or a prefix.",
     [](Trial& trial) {
       trial.set_up();
       trial.add_neighbour(trial.instance("web").service.id.str() + "0", "web");
       trial.drop("web");
       trial.declare();
       trial.watch();
     }},
    {"taken-id", Promise::spare_others, edits, "Someone else's service already has a declared ID.",
     "Read the agent's services first. A registration replaces whatever has its ID.",
     [](Trial& trial) {
       trial.service("web").is_judged = false;
       trial.add_neighbour(trial.service("web").id(), "billing");
       trial.start();
       trial.expect_declared();
     }},
    {"edit-keeps-maintenance", Promise::spare_others, edits,
     "An operator turns on maintenance mode, and then a tag is edited.",
     "Keep the service's ID, remove nothing first, and do not send replace-existing-checks, which ends the "
     "mode.",
     [](Trial& trial) {
       trial.set_up();
       trial.start_maintenance("web");
       trial.keep(gets_no_traffic("web"));
       edit_tag(trial);
       trial.expect(has_foreign_check("web", "_service_maintenance:", "its maintenance mode"));
     }},
    {"edit-keeps-foreign-check", Promise::spare_others, edits,
     "Another tool adds a check to a service, and then a tag is edited.",
     "Remove only the checks that you made, by their IDs, and do not send replace-existing-checks.",
     [](Trial& trial) {
       trial.set_up();
       trial.add_foreign_check("web", "monitoring");
       trial.keep(has_foreign_check("web", "monitoring", "the other tool's check"));
       edit_tag(trial);
     }},

    {"redirect", Promise::report_failure, any_registrar,
     "The first registration is redirected with 301, and is not stored.",
     "Take only 200 for success, and try again after anything else.",
     [](Trial& trial) {
       start_under(trial, answer(301, 1));
       trial.expect_declared();
     }},
    {"half-applied",
     Promise::report_failure,
     {.edits = true, .fake = true},
     "An edit changes a tag and adds a check. The agent stores the tag but not the check, and answers 500.",
     "Send a failed registration again, even if the agent's list of services looks right.",
     [](Trial& trial) {
       trial.set_up();
       trial.inject(on(Operation::register_service, {.kind = Fault::Kind::half_apply}, "web"));
       trial.service("web").checks = 2;
       trial.service("web").retag({"v2"});
       trial.declare();
       trial.await_fault();
       trial.expect_declared();
     }},
    {"denied-registration", Promise::report_failure, any_registrar, "Every registration gets 403.",
     "Check each reply's status. Print the error and flush it, or exit with a status other than 0.",
     [](Trial& trial) {
       start_under(trial, answer(403, Fault::until_cleared));
       trial.expect_complaint();
     }},
    {"denied-removal", Promise::report_failure, edits, "Every removal of a dropped service gets 403.",
     "Check each reply's status. Print the error and flush it, or exit with a status other than 0.",
     [](Trial& trial) {
       drop_under(trial, answer(403, Fault::until_cleared));
       trial.expect_complaint();
     }},
});

}  // namespace

std::span<const Scenario> all_scenarios() { return scenarios; }

}  // namespace consul_sync::mocks::conform
