#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sim/host.h"
#include "sim/step.h"

namespace consul_sync::mocks {

/// How often each thing happened.
struct Tally {
  std::map<std::string_view, std::uint64_t> steps;
  std::map<std::string_view, std::uint64_t> faults;  ///< By the requests that they struck.
  std::uint64_t requests{};
  std::uint64_t steps_within_requests{};
};

/// Is told of each step and request, in a line of text.
using Trace = std::function<void(const std::string& line)>;

/// One agent and the hosts that use it, moved by steps. Scenario files and the simulator share it, so a
/// simulation's steps replay exactly.
class World {
 public:
  World(const step::UseAgent& choice, Tally& tally, Trace trace);
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  /// Throws `Broken`.
  void take(const Step& next);

  [[nodiscard]] const Node& node() const { return core_->unlocked_node(); }
  [[nodiscard]] bool agent_is_running() const { return agent_running_; }
  Host& host(const std::string& owner);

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
  [[nodiscard]] const Service* find(const std::string& id_or_name) const;
  void tell_referees_of_drift();
  /// Changes the agent behind the reconcilers' backs.
  Agent& as_operator();

  void on(const step::Start& start) { host(start.owner).start(start.lease); }
  void on(const step::Crash& crash) { host(crash.owner).crash(); }
  void on(const step::Restore& restore) { host(restore.owner).restore(restore.workload); }
  void on(const step::Restored& restored) { host(restored.owner).restored(); }
  void on(const step::Declare& declare) { host(declare.owner).declare(declare.workload, declare.services); }
  void on(const step::Remove& remove) { host(remove.owner).remove(remove.workload); }
  void on(const step::Report& report);
  void on(const step::Drain& drain) { host(drain.owner).drain(drain.workload, drain.on); }
  void on(const step::Resync& resync);
  void on(const step::NewToken& renewal);
  void on(const step::Tick& tick) { host(tick.owner).tick(); }
  void on(const step::Advance& advance) { run_for(advance.by); }
  void on(const step::Stall& stall) { agent_.clock().advance(stall.by); }
  void on(const step::Converge& converge);
  void on(const step::UseAgent& /*taken by the constructor*/) {}
  void on(const step::Inject& inject) { agent_.inject(inject.fault); }
  void on(const step::Heal& /*heal*/) { agent_.clear_faults(); }
  void on(const step::StopAgent& stop);
  void on(const step::RestartAgent& restart);
  void on(const step::SetServers& servers) { agent_.set_servers(servers.state); }
  void on(const step::SetProbe& probe);
  void on(const step::Register& foreign);
  void on(const step::Deregister& drift);
  void on(const step::Retag& drift);
  void on(const step::AddCheck& drift);
  void on(const step::DropCheck& drift);
  void on(const step::Maintenance& drift);
  void on(const step::ExpectServices& expected) const;
  void on(const step::ExpectService& expected);
  void on(const step::ExpectWrites& expected);

  Tally& tally_;
  Trace trace_;
  FakeAgent agent_;
  std::shared_ptr<Core> core_;
  std::unique_ptr<Agent> operator_;
  bool agent_running_{true};
  Moment moments_{};
  std::map<std::string, Host> hosts_;
  std::vector<Step> put_off_;
  std::set<std::string> probed_;
  std::vector<Write> writes_;  // Since they were last expected, without heartbeats.
};

}  // namespace consul_sync::mocks
