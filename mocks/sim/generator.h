#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "sim/dice.h"
#include "sim/simulation.h"

namespace consul_sync::mocks {

/// In which runs services have roles.
enum class Roles { sometimes, always };

/// Makes random steps from a seed. Names, IDs and ports come from small sets, so that they collide. Each seed
/// has its own mix of steps and leaves some kinds of fault out, so that a run can get far with the other
/// kinds.
class Generator : private Dice {
 public:
  explicit Generator(std::uint64_t seed, Roles roles = Roles::sometimes);

  [[nodiscard]] step::UseAgent agent() const { return agent_; }
  Step next(Simulation& simulation);
  /// The step before the final `converge`. In some runs it checks that a failing service holds up no other.
  Step last_fault() { return one_in(4) ? Step{step::Converge{"db"}} : Step{step::Heal{}}; }

 private:
  using Make = Step::Action (Generator::*)(Simulation&);

  std::string owner();
  [[nodiscard]] Adoption adoption_of(const std::string& name) const;
  step::Start start(const std::string& name);
  std::string token();
  std::optional<int> call_limit() { return one_in(2) ? std::optional{pick({1, 1, 2, 3, 4})} : std::nullopt; }
  std::string workload() { return pick({"w1", "w2", "w3"}); }
  std::string chosen_id() { return pick({"x", "X", "y", "z/ ?%#"}); }
  std::string tag();
  std::string service_on(const Simulation& simulation);
  Health health() { return pick({Health::passing, Health::passing, Health::warning, Health::critical}); }
  CheckSpec check();
  ServiceSpec service();
  std::vector<RoleSpec> some_roles();
  void edit(ServiceSpec& spec);

  Step::Action declare(Simulation& simulation);
  Step::Action call_registrar(Simulation& simulation);
  Step::Action hold_removals(Simulation& simulation);
  Step::Action stop(Simulation& simulation);
  Step::Action change_role(Simulation& simulation);
  Step::Action pass_time(Simulation& simulation);
  Step::Action tick(Simulation& simulation);
  Step::Action fault(Simulation& simulation);
  Step::Action disturb_agent(Simulation& simulation);
  Step::Action slow_write(Simulation& simulation);
  Step::Action delay_process(Simulation& simulation);
  Step::Action change_token(Simulation& simulation);
  Step::Action run_command(Simulation& simulation);
  Step::Action crash(Simulation& simulation);
  Step::Action register_foreign(Simulation& simulation);
  Step::Action drift(Simulation& simulation);
  Step::Action maintain(Simulation& simulation);
  Step::Action change_health(Simulation& simulation);

  step::UseAgent agent_;
  std::size_t owners_;
  bool chooses_ids_;
  bool leases_;
  bool concurrent_;
  bool watches_;
  bool service_tokens_;
  bool adopts_;
  bool adopts_only_matching_;
  bool instances_;
  bool roles_;
  int replica_successes_;
  /// In some runs, a former owner registers services for this many steps, and then the first owner adopts
  /// them.
  std::size_t former_owners_steps_;
  std::size_t steps_{};
  int newest_token_{2};
  std::vector<Make> mix_;
};

}  // namespace consul_sync::mocks
