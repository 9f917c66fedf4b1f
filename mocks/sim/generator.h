#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "sim/world.h"

namespace consul_sync::mocks {

/// Makes up steps from a seed. Names, IDs and ports come from small sets, so that they collide. Each seed
/// has its own mix, and leaves some kinds of trouble out altogether: that lets the others run deep.
class Generator {
 public:
  explicit Generator(std::uint64_t seed);

  [[nodiscard]] step::UseAgent agent() const { return agent_; }
  Step next(World& world);
  /// Sometimes one service goes on failing, which must hold up no other.
  Step last_trouble() { return one_in(4) ? Step{step::Converge{"db"}} : Step{step::Heal{}}; }

 private:
  using Make = Step::Action (Generator::*)(World&);

  // The standard's distributions differ between libraries, and a seed must mean one thing everywhere.
  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t n) { return below(n) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::string owner() { return std::string(1, static_cast<char>('a' + below(owners_))); }
  std::string workload() { return pick({"w1", "w2", "w3"}); }
  std::string chosen_id() { return pick({"x", "X", "y", "z/ ?%#"}); }
  std::string tag();
  std::string service_on(const World& world);
  Health health() { return pick({Health::passing, Health::passing, Health::warning, Health::critical}); }
  CheckSpec check();
  ServiceSpec service();
  void edit(ServiceSpec& spec);

  Step::Action declare(World& world);
  Step::Action embed(World& world);
  Step::Action pass_time(World& world);
  Step::Action tick(World& world);
  Step::Action fault(World& world);
  Step::Action disturb_agent(World& world);
  Step::Action crash(World& world);
  Step::Action intrude(World& world);
  Step::Action drift(World& world);
  Step::Action maintain(World& world);
  Step::Action change_health(World& world);

  std::mt19937_64 random_;
  step::UseAgent agent_;
  std::size_t owners_;
  bool chooses_ids_;
  bool leases_;
  std::vector<Make> mix_;
};

}  // namespace consul_sync::mocks
