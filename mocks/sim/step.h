#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/spec.h"

// The steps of a scenario, which docs/harness.md describes. A `service` is an ID on the agent, or else a
// name.

namespace consul_sync::mocks {
namespace step {

struct OfSyncer {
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
  static constexpr auto verb = "start";
  std::string owner{};
  Duration lease{};
  void fields(auto& io) { io.word(owner).option("lease", lease); }
};
struct Crash : OfSyncer {
  static constexpr auto verb = "crash";
};
struct Restore : OfWorkload {
  static constexpr auto verb = "restore";
};
struct Restored : OfSyncer {
  static constexpr auto verb = "restored";
};
struct Declare {
  static constexpr auto verb = "declare";
  std::string owner{};
  std::string workload{};
  std::vector<ServiceSpec> services{};
  void fields(auto& io) { io.word(owner).word(workload).groups("service", services); }
};
struct Remove : OfWorkload {
  static constexpr auto verb = "remove";
};
struct Report {
  static constexpr auto verb = "report";
  std::string owner{};
  std::string workload{};
  std::string check{};
  Health health{};
  void fields(auto& io) { io.word(owner).word(workload).word(check).word(health); }
};
struct Drain {
  static constexpr auto verb = "drain";
  std::string owner{};
  std::string workload{};
  bool on{};
  void fields(auto& io) { io.word(owner).word(workload).word(on); }
};
struct Resync : OfSyncer {
  static constexpr auto verb = "resync";
};
struct NewToken : OfSyncer {
  static constexpr auto verb = "new-token";
};

// Time.

struct Tick : OfSyncer {
  static constexpr auto verb = "tick";
};
struct Advance {
  static constexpr auto verb = "advance";
  Duration by{};
  void fields(auto& io) { io.word(by); }
};
struct Stall {
  static constexpr auto verb = "stall";
  Duration by{};
  void fields(auto& io) { io.word(by); }
};
struct Converge {
  static constexpr auto verb = "converge";
  std::string despite{};  ///< A service's name, whose writes go on failing.
  void fields(auto& io) { io.option("despite", despite); }
};

// The agent and its faults.

struct UseAgent {
  static constexpr auto verb = "agent";
  Profile profile{};
  bool acls{};
  void fields(auto& io) { io.word(profile).option("acls", acls); }
};
struct Inject {
  static constexpr auto verb = "fault";
  Fault fault{};
  void fields(auto& io) {
    io.word(fault.kind).option("status", fault.status, Fault{}.status).option("delay", fault.delay);
    io.options("on", fault.operations).option("subject", fault.subject).option("times", fault.times, 1);
  }
};
struct Heal : Bare {
  static constexpr auto verb = "heal";
};
struct StopAgent : Bare {
  static constexpr auto verb = "stop-agent";
};
struct RestartAgent {
  static constexpr auto verb = "restart-agent";
  FakeAgent::Data data{};
  void fields(auto& io) { io.word(data); }
};
struct SetServers {
  static constexpr auto verb = "servers";
  FakeAgent::Servers state{};
  void fields(auto& io) { io.word(state); }
};
struct SetProbe {
  static constexpr auto verb = "probe";
  std::string endpoint{};
  Health health{};
  void fields(auto& io) { io.word(endpoint).word(health); }
};

// Drift: what an operator or another tool does on the agent.

struct Register {
  static constexpr auto verb = "register";
  ServiceSpec service{};
  std::string owner{};
  void fields(auto& io) {
    io.option("owner", owner);
    service.fields(io);
  }
};
struct Deregister : OfService {
  static constexpr auto verb = "deregister";
};
struct Retag {
  static constexpr auto verb = "retag";
  std::string service{};
  Tags tags{};
  void fields(auto& io) { io.word(service).options("tag", tags); }
};
struct AddCheck {
  static constexpr auto verb = "add-check";
  std::string service{};
  std::string id{};
  void fields(auto& io) { io.word(service).word(id); }
};
struct DropCheck {
  static constexpr auto verb = "drop-check";
  std::string id{};
  void fields(auto& io) { io.word(id); }
};
struct Maintenance {
  static constexpr auto verb = "maintenance";
  std::string service{};
  bool on{};
  void fields(auto& io) { io.word(service).word(on); }
};

// Expectations.

struct ExpectServices {
  static constexpr auto verb = "expect-services";
  std::vector<std::string> names{};
  void fields(auto& io) { io.words(names); }
};
struct ExpectService {
  static constexpr auto verb = "expect-service";
  std::string service{};
  Tags tags{};
  std::optional<Health> health{};
  std::optional<bool> maintenance{};
  void fields(auto& io) {
    io.word(service).options("tag", tags).option("health", health).option("maintenance", maintenance);
  }
};
struct ExpectWrites {
  static constexpr auto verb = "expect-writes";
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
  /// Unless 0, the step is put off until the syncers have made this many more calls, and so may land in the
  /// middle of a request.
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
    return std::visit([](const auto& taken) { return taken.verb; }, action);
  }
};

using Scenario = std::vector<Step>;

}  // namespace consul_sync::mocks
