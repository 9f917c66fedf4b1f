#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/simulated_owner.h"
#include "sim/step.h"

namespace consul_sync::mocks {

/// How often each thing happened.
struct Statistics {
  std::map<std::string_view, std::uint64_t> steps;
  std::map<std::string_view, std::uint64_t> faults;  ///< Counted once for each request that a fault affects.
  std::uint64_t requests{};
  std::uint64_t steps_within_requests{};
  /// The steps that were taken while a process had several requests unfinished.
  std::uint64_t steps_among_concurrent_requests{};
};

/// Receives a line of text for each step and each request.
using Trace = std::function<void(const std::string& line)>;

/// One agent and the owners that use it, driven by steps. Scenario files and random runs both go through this
/// class, so a random run's steps replay exactly.
class Simulation {
 public:
  Simulation(const step::UseAgent& choice, Statistics& statistics, Trace trace);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// Throws `Violation`.
  void take(const Step& next);

  [[nodiscard]] const Node& node() const { return environment_.node(); }
  [[nodiscard]] bool agent_is_running() const { return environment_.agent_is_running; }
  /// Creates the owner if it is new.
  SimulatedOwner& owner(const std::string& name);

 private:
  struct Write {
    Operation operation;
    std::string subject;
    int status;
  };

  void act(const Step& next);
  void after_call();
  void note_request(const Call& call, int status, const std::optional<Fault>& fault);
  void run_for(Duration duration);
  void move_clock_to(TimePoint time);
  void retire(const Adoption& adoption, const std::string& adopter);
  void run_command(const std::string& name, const Command& command, std::optional<int> calls);
  [[nodiscard]] const Service* find(const std::string& id_or_name) const;
  void note_operator_change();
  /// Returns the connection through which the operator changes the agent, unknown to the processes.
  Agent& as_operator();

  void on(const step::Start& start);
  void on(const step::Crash& crash);
  void on(const step::Stop& stop) { owner(stop.owner).stop(stop.in); }
  void on(const step::Restore& restore) { owner(restore.owner).restore(restore.workload); }
  void on(const step::Restored& restored) { owner(restored.owner).restored(); }
  void on(const step::Declare& declare) { owner(declare.owner).declare(declare.workload, declare.services); }
  void on(const step::Remove& remove) { owner(remove.owner).remove(remove.workload, remove.now); }
  void on(const step::HoldRemovals& hold);
  void on(const step::Report& report);
  void on(const step::Drain& drain) { owner(drain.owner).drain(drain.workload, drain.on); }
  void on(const step::Resync& resync);
  void on(const step::NewToken& rotation) { owner(rotation.owner).rotate_token(rotation.revoke); }
  void on(const step::DeleteToken& deletion) {
    environment_.delete_token(service_token(deletion.owner, deletion.token));
  }
  void on(const step::Apply& apply) {
    run_command(apply.owner, {Command::Kind::apply, apply.adoption}, apply.calls);
  }
  void on(const step::Plan& plan) {
    run_command(plan.owner, {Command::Kind::plan, plan.adoption}, plan.calls);
  }
  void on(const step::Purge& purge) {
    run_command(purge.owner, {Command::Kind::purge, {}, purge.id}, purge.calls);
  }
  void on(const step::Tick& tick) {
    owner(tick.owner).tick(tick.request, tick.calls.value_or(Request::all_calls));
  }
  void on(const step::Advance& advance) { run_for(advance.by); }
  void on(const step::Stall& stall) { environment_.stall(stall.by); }
  void on(const step::Pause& pause);
  void on(const step::StallProbes& stall);
  void on(const step::Lag& lag);
  void on(const step::Converge& converge);
  void on(const step::UseAgent& /*read by the constructor*/) {}
  void on(const step::Inject& inject) { agent_.inject(inject.fault); }
  void on(const step::Heal& /*heal*/) { agent_.clear_faults(); }
  void on(const step::StopAgent& stop);
  void on(const step::RestartAgent& restart);
  void on(const step::SetServers& servers);
  void on(const step::SetProbe& probe);
  void on(const step::SetRole& role);
  void on(const step::Register& foreign);
  void on(const step::Deregister& drift);
  void on(const step::Retag& drift);
  void on(const step::AddCheck& drift);
  void on(const step::DropCheck& drift);
  void on(const step::Maintenance& drift);
  void on(const step::ExpectServices& expected) const;
  void on(const step::ExpectService& expected);
  void on(const step::ExpectWrites& expected);

  Statistics& statistics_;
  Trace trace_;
  Environment environment_;
  FakeAgent& agent_;
  std::unique_ptr<Agent> operator_;
  std::map<std::string, SimulatedOwner> owners_;
  std::vector<Step> deferred_;
  std::set<std::string> probed_endpoints_;
  std::vector<Write> writes_;  // Since the last `expect-writes`, without TTL updates.
};

}  // namespace consul_sync::mocks
