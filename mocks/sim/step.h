#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/spec.h"

// The steps of a scenario. A field called `service` holds an ID on the agent, or else a service's name.

namespace consul_sync::mocks {
namespace step {

/// How a step is written and what it does, for the help text and for messages.
struct Usage {
  const char* verb;
  std::string_view arguments;
  std::string_view meaning;
};

struct OfOwner {
  std::string owner{};
  void fields(auto& io) { io.word(owner); }
};
struct OfWorkload {
  std::string owner{};
  std::string workload{};
  void fields(auto& io) { io.word(owner).word(workload); }
};
struct OfService {
  std::string service{};
  void fields(auto& io) { io.word(service); }
};
struct Bare {
  void fields(auto& /*io*/) {}
};

// What a program that embeds consul-sync does.

struct Start {
  static constexpr Usage usage{
      "start", "OWNER [lease=D] [concurrent=on] [watch=on] [instance=on] [keep-maintenance=on] [ADOPTION]",
      "Starts a new process for the owner, which has been told of no workload.\n"
      "It makes one request at a time, unless concurrent. With watch, it hears of each\n"
      "change in the catalog. exec uses instance and keep-maintenance."};
  std::string owner{};
  Duration lease{};
  bool concurrent{};
  bool watch{};
  bool instance{};
  bool keep_maintenance{};
  Adoption adoption{};
  void fields(auto& io) {
    io.word(owner).option("lease", lease).option("concurrent", concurrent).option("watch", watch);
    io.option("instance", instance).option("keep-maintenance", keep_maintenance);
    adoption.fields(io);
  }
};
struct Crash : OfOwner {
  static constexpr Usage usage{"crash", "OWNER", "The process dies. The owner's workloads outlive it."};
};
struct Stop {
  static constexpr Usage usage{
      "stop", "OWNER [in=D]",
      "The process is told nothing more. After D it drains, as on SIGTERM, and 8 seconds\n"
      "later it ends. The owner's workloads outlive it, and a new process may start at once."};
  std::string owner{};
  Duration in{};
  void fields(auto& io) { io.word(owner).option("in", in); }
};
struct Restore : OfWorkload {
  static constexpr Usage usage{"restore", "OWNER WORKLOAD", "Tells a new process of one existing workload."};
};
struct Restored : OfOwner {
  static constexpr Usage usage{"restored", "OWNER",
                               "Tells it of the remaining workloads, and calls restored()."};
};
struct Declare {
  static constexpr Usage usage{"declare", "OWNER WORKLOAD service SERVICE [service SERVICE]...",
                               "Calls set()."};
  std::string owner{};
  std::string workload{};
  std::vector<ServiceSpec> services{};
  void fields(auto& io) { io.word(owner).word(workload).groups("service", services); }
};
struct Remove {
  static constexpr Usage usage{"remove", "OWNER WORKLOAD [now=on]", "Calls remove(), or remove_now()."};
  std::string owner{};
  std::string workload{};
  bool now{};
  void fields(auto& io) { io.word(owner).word(workload).option("now", now); }
};
struct HoldRemovals {
  static constexpr Usage usage{"hold-removals", "OWNER D", "Calls hold_removals()."};
  std::string owner{};
  Duration length{};
  void fields(auto& io) { io.word(owner).word(length); }
};
struct Report {
  static constexpr Usage usage{"report", "OWNER WORKLOAD CHECK STATUS", "Calls update_ttl()."};
  std::string owner{};
  std::string workload{};
  std::string check{};
  Health health{};
  void fields(auto& io) { io.word(owner).word(workload).word(check).word(health); }
};
struct Drain {
  static constexpr Usage usage{"drain", "OWNER WORKLOAD on|off",
                               "Asks the process to begin or end maintenance mode."};
  std::string owner{};
  std::string workload{};
  bool on{};
  void fields(auto& io) { io.word(owner).word(workload).word(on); }
};
struct Resync : OfOwner {
  static constexpr Usage usage{"resync", "OWNER", "Calls resync()."};
};
struct NewToken {
  static constexpr Usage usage{
      "new-token", "OWNER [revoke=on]",
      "Gives the owner a new token, and calls token_changed(). With revoke, the old one\n"
      "is deleted."};
  std::string owner{};
  bool revoke{};
  void fields(auto& io) { io.word(owner).option("revoke", revoke); }
};
struct DeleteToken {
  static constexpr Usage usage{"delete-token", "OWNER TOKEN",
                               "Deletes a token that the owner's services name."};
  std::string owner{};
  std::string token{};
  void fields(auto& io) { io.word(owner).word(token); }
};

// The one-shot commands. Each reads the owner's workloads as they are when it starts.

struct OfCommand {
  std::string owner{};
  Adoption adoption{};
  std::optional<int> calls{};
  void fields(auto& io) {
    io.word(owner).option("calls", calls);
    adoption.fields(io);
  }
};
struct Apply : OfCommand {
  static constexpr Usage usage{
      "apply", "OWNER [calls=N] [ADOPTION]",
      "Runs apply, which must do what plan predicts. With calls, it stops after that\n"
      "many calls to the agent, and goes on at a tick or when time passes."};
};
struct Plan : OfCommand {
  static constexpr Usage usage{"plan", "OWNER [calls=N] [ADOPTION]", "Runs plan, which must write nothing."};
};
struct Purge {
  static constexpr Usage usage{"purge", "OWNER [id=ID] [calls=N]",
                               "Runs purge, for all the owner's services or one."};
  std::string owner{};
  std::string id{};
  std::optional<int> calls{};
  void fields(auto& io) { io.word(owner).option("id", id).option("calls", calls); }
};

// Time.

struct Tick {
  static constexpr Usage usage{
      "tick", "OWNER [request=N] [calls=N]",
      "Moves one request on by a stage: it is taken, performed, or completed.\n"
      "request picks among the unfinished ones, from 0 for the oldest; past the last,\n"
      "a new one is taken. calls limits how many calls to the agent are made."};
  std::string owner{};
  int request{};
  std::optional<int> calls{};
  void fields(auto& io) { io.word(owner).option("request", request).option("calls", calls); }
};
struct Advance {
  static constexpr Usage usage{"advance", "D", "Time passes, and the processes work."};
  Duration by{};
  void fields(auto& io) { io.word(by); }
};
struct Stall {
  static constexpr Usage usage{"stall", "D", "Time passes, and no process works."};
  Duration by{};
  void fields(auto& io) { io.word(by); }
};
struct Pause {
  static constexpr Usage usage{"pause", "OWNER D",
                               "As SIGSTOP: the process does nothing until this much time has passed."};
  std::string owner{};
  Duration length{};
  void fields(auto& io) { io.word(owner).word(length); }
};
struct StallProbes {
  static constexpr Usage usage{"stall-probes", "OWNER D",
                               "The probes of the process's roles give no result for this long."};
  std::string owner{};
  Duration length{};
  void fields(auto& io) { io.word(owner).word(length); }
};
struct Lag {
  static constexpr Usage usage{"lag", "OWNER D [calls=N]",
                               "The process's next call, or next N, each take D to reach the agent."};
  std::string owner{};
  Duration each{};
  int calls{1};
  void fields(auto& io) { io.word(owner).word(each).option("calls", calls, 1); }
};
struct Converge {
  static constexpr Usage usage{"converge", "[despite=NAME]",
                               "Ends all faults, starts and restores every owner, and expects convergence.\n"
                               "With despite, the writes of services with that name go on failing."};
  std::string despite{};
  void fields(auto& io) { io.option("despite", despite); }
};

// The agent and its faults.

struct UseAgent {
  static constexpr Usage usage{"agent", "1.7|current [acls=on]",
                               "Chooses the agent, and must be the first step. The default is 1.7."};
  Profile profile{};
  bool acls{};
  void fields(auto& io) { io.word(profile).option("acls", acls); }
};
struct Inject {
  static constexpr Usage usage{
      "fault", "KIND [status=N] [delay=D] [on=OPERATION]... [subject=S] [times=N]",
      "Injects a fault. `consul-sync-fake-agent --help` has the kinds and operations."};
  Fault fault{};
  void fields(auto& io) {
    io.word(fault.kind).option("status", fault.status, Fault{}.status).option("delay", fault.delay);
    io.options("on", fault.operations).option("subject", fault.subject).option("times", fault.times, 1);
  }
};
struct Heal : Bare {
  static constexpr Usage usage{"heal", "", "Clears all faults."};
};
struct StopAgent : Bare {
  static constexpr Usage usage{"stop-agent", "", "Stops the agent, as kill -9 does."};
};
struct RestartAgent {
  static constexpr Usage usage{"restart-agent", "kept|wiped",
                               "Restarts the agent, with its data or without."};
  FakeAgent::Data data{};
  void fields(auto& io) { io.word(data); }
};
struct SetServers {
  static constexpr Usage usage{
      "servers", "in-step|lagging|absent",
      "A lagging catalog takes no changes, and an absent one cannot be read either."};
  FakeAgent::Servers state{};
  void fields(auto& io) { io.word(state); }
};
struct SetProbe {
  static constexpr Usage usage{
      "probe", "HOST:PORT STATUS",
      "Sets what probes find there; by default they pass. A service with no address is localhost."};
  std::string endpoint{};
  Health health{};
  void fields(auto& io) { io.word(endpoint).word(health); }
};
struct SetRole {
  static constexpr Usage usage{"role", "ROLE on|off",
                               "Sets whether the role's probes succeed; by default they fail."};
  std::string role{};
  bool on{};
  void fields(auto& io) { io.word(role).word(on); }
};

// Drift: what an operator or another tool does on the agent.

struct Register {
  static constexpr Usage usage{"register", "[owner=OWNER] SERVICE", "An operator registers a service."};
  ServiceSpec service{};
  std::string owner{};
  void fields(auto& io) {
    io.option("owner", owner);
    service.fields(io);
  }
};
struct Deregister : OfService {
  static constexpr Usage usage{"deregister", "S", "An operator removes a service."};
};
struct Retag {
  static constexpr Usage usage{"retag", "S [tag=TAG]...", "An operator sets a service's tags."};
  std::string service{};
  Tags tags{};
  void fields(auto& io) { io.word(service).options("tag", tags); }
};
struct AddCheck {
  static constexpr Usage usage{"add-check", "S ID", "An operator adds a passing check."};
  std::string service{};
  std::string id{};
  void fields(auto& io) { io.word(service).word(id); }
};
struct DropCheck {
  static constexpr Usage usage{"drop-check", "ID", "An operator removes a check."};
  std::string id{};
  void fields(auto& io) { io.word(id); }
};
struct Maintenance {
  static constexpr Usage usage{"maintenance", "S on|off", "An operator begins or ends maintenance mode."};
  std::string service{};
  bool on{};
  void fields(auto& io) { io.word(service).word(on); }
};

// Expectations.

struct ExpectServices {
  static constexpr Usage usage{"expect-services", "[NAME]...",
                               "Expects the agent to hold exactly these services."};
  std::vector<std::string> names{};
  void fields(auto& io) { io.words(names); }
};
struct ExpectService {
  static constexpr Usage usage{"expect-service", "S [tag=TAG]... [health=STATUS] [maintenance=on|off]",
                               "Expects the agent to hold the service, with these values."};
  std::string service{};
  Tags tags{};
  std::optional<Health> health{};
  std::optional<bool> maintenance{};
  void fields(auto& io) {
    io.word(service).options("tag", tags).option("health", health).option("maintenance", maintenance);
  }
};
struct ExpectWrites {
  static constexpr Usage usage{
      "expect-writes", "[WRITE]...",
      "Expects these writes since the last such step, TTL updates aside. Each is an operation,\n"
      "then :NAME for a service's registration, then :CODE unless that is 200."};
  std::vector<std::string> writes{};
  void fields(auto& io) { io.words(writes); }
};

}  // namespace step

struct Step {
  using Action =
      std::variant<step::Start, step::Crash, step::Stop, step::Restore, step::Restored, step::Declare,
                   step::Remove, step::HoldRemovals, step::Report, step::Drain, step::Resync, step::NewToken,
                   step::DeleteToken, step::Apply, step::Plan, step::Purge, step::Tick, step::Advance,
                   step::Stall, step::Pause, step::StallProbes, step::Lag, step::Converge, step::UseAgent,
                   step::Inject, step::Heal, step::StopAgent, step::RestartAgent, step::SetServers,
                   step::SetProbe, step::SetRole, step::Register, step::Deregister, step::Retag,
                   step::AddCheck, step::DropCheck, step::Maintenance, step::ExpectServices,
                   step::ExpectService, step::ExpectWrites>;

  Action action;
  /// Unless 0, the step is deferred until the processes have made this many more calls, and so may land in
  /// the middle of a request.
  int after_calls{};
  int line{};

  template <class... Kinds>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Kinds>(action) || ...);
  }
  /// Whether the step may land in the middle of a request.
  [[nodiscard]] bool can_be_deferred() const {
    return !is<step::Start, step::Stop, step::Apply, step::Plan, step::Purge, step::Tick, step::Advance,
               step::Converge, step::UseAgent, step::ExpectServices, step::ExpectService,
               step::ExpectWrites>();
  }
  [[nodiscard]] const char* verb() const {
    return std::visit([](const auto& taken) { return taken.usage.verb; }, action);
  }
};

using Scenario = std::vector<Step>;

}  // namespace consul_sync::mocks
