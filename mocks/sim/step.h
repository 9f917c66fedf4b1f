#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/spec.h"

// The steps of a scenario. A `service` is an ID on the agent, or else a name.

namespace consul_sync::mocks {
namespace step {

/// How a step is written, and what it does: for the help text and for messages.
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

// What a node agent does with its reconciler.

struct Start {
  static constexpr Usage usage{"start", "OWNER [lease=D]", "A new reconciler that has been told nothing."};
  std::string owner{};
  Duration lease{};
  void fields(auto& io) { io.word(owner).option("lease", lease); }
};
struct Crash : OfOwner {
  static constexpr Usage usage{"crash", "OWNER", "The reconciler dies. The owner's workloads outlive it."};
};
struct Restore : OfWorkload {
  static constexpr Usage usage{"restore", "OWNER WORKLOAD", "Tells it one workload again."};
};
struct Restored : OfOwner {
  static constexpr Usage usage{"restored", "OWNER", "Tells it the rest, and calls restored()."};
};
struct Declare {
  static constexpr Usage usage{"declare", "OWNER WORKLOAD service SERVICE [service SERVICE]...",
                               "Calls set()."};
  std::string owner{};
  std::string workload{};
  std::vector<ServiceSpec> services{};
  void fields(auto& io) { io.word(owner).word(workload).groups("service", services); }
};
struct Remove : OfWorkload {
  static constexpr Usage usage{"remove", "OWNER WORKLOAD", "Calls remove()."};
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
  static constexpr Usage usage{"drain", "OWNER WORKLOAD on|off", "Asks it to begin or end maintenance mode."};
  std::string owner{};
  std::string workload{};
  bool on{};
  void fields(auto& io) { io.word(owner).word(workload).word(on); }
};
struct Resync : OfOwner {
  static constexpr Usage usage{"resync", "OWNER", "Calls resync()."};
};
struct NewToken : OfOwner {
  static constexpr Usage usage{"new-token", "OWNER", "Calls token_changed()."};
};

// Time.

struct Tick : OfOwner {
  static constexpr Usage usage{"tick", "OWNER",
                               "A third of one request: it is taken, performed, or completed."};
};
struct Advance {
  static constexpr Usage usage{"advance", "D", "Time passes, and the reconcilers work."};
  Duration by{};
  void fields(auto& io) { io.word(by); }
};
struct Stall {
  static constexpr Usage usage{"stall", "D", "Time passes, and they do not."};
  Duration by{};
  void fields(auto& io) { io.word(by); }
};
struct Converge {
  static constexpr Usage usage{
      "converge", "[despite=NAME]",
      "Ends all faults, starts and restores every owner, and expects convergence.\n"
      "With despite, that name's writes go on failing and the others must converge."};
  std::string despite{};
  void fields(auto& io) { io.option("despite", despite); }
};

// The agent and its faults.

struct UseAgent {
  static constexpr Usage usage{"agent", "1.7|current [acls=on]",
                               "Only as the first step. The default is 1.7."};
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
  static constexpr Usage usage{"stop-agent", "", "As kill -9."};
};
struct RestartAgent {
  static constexpr Usage usage{"restart-agent", "kept|wiped", "With its data, or without."};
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
      "What probes find there; by default they pass. A service with no address is localhost."};
  std::string endpoint{};
  Health health{};
  void fields(auto& io) { io.word(endpoint).word(health); }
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
  static constexpr Usage usage{"deregister", "S", "An operator removes one."};
};
struct Retag {
  static constexpr Usage usage{"retag", "S [tag=TAG]...", "An operator sets its tags."};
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
  static constexpr Usage usage{"expect-services", "[NAME]...", "The agent holds exactly these."};
  std::vector<std::string> names{};
  void fields(auto& io) { io.words(names); }
};
struct ExpectService {
  static constexpr Usage usage{"expect-service", "S [tag=TAG]... [health=STATUS] [maintenance=on|off]",
                               "The agent holds it, like this."};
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
      "The writes since the last such step, but for TTL updates. Each is an operation,\n"
      "then :NAME for a service's registration, then :CODE unless that is 200."};
  std::vector<std::string> writes{};
  void fields(auto& io) { io.words(writes); }
};

}  // namespace step

struct Step {
  using Action =
      std::variant<step::Start, step::Crash, step::Restore, step::Restored, step::Declare, step::Remove,
                   step::Report, step::Drain, step::Resync, step::NewToken, step::Tick, step::Advance,
                   step::Stall, step::Converge, step::UseAgent, step::Inject, step::Heal, step::StopAgent,
                   step::RestartAgent, step::SetServers, step::SetProbe, step::Register, step::Deregister,
                   step::Retag, step::AddCheck, step::DropCheck, step::Maintenance, step::ExpectServices,
                   step::ExpectService, step::ExpectWrites>;

  Action action;
  /// Unless 0, the step is put off until the reconcilers have made this many more calls, and so may land in
  /// the middle of a request.
  int after_calls{};
  int line{};

  template <class... Kinds>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Kinds>(action) || ...);
  }
  /// Whether it may land in the middle of a request.
  [[nodiscard]] bool can_wait() const {
    return !is<step::Start, step::Tick, step::Advance, step::Converge, step::UseAgent, step::ExpectServices,
               step::ExpectService, step::ExpectWrites>();
  }
  [[nodiscard]] const char* verb() const {
    return std::visit([](const auto& taken) { return taken.usage.verb; }, action);
  }
};

using Scenario = std::vector<Step>;

}  // namespace consul_sync::mocks
