#pragma once

#include <memory>
#include <string>

#include "cli/agent_flags.h"
#include "cli/declared.h"
#include "cli/owner_flags.h"
#include "plan/plan.h"

namespace consul_sync::cli {

struct Planned {
  std::unique_ptr<Agent> agent;
  NodeName node;  ///< May be empty.
  Declared declared;
  Plan plan;
  std::string denial_note;  ///< May be empty.
};

/// What `plan` and `apply` share, so that the one shows exactly what the other does.
class Planner {
 public:
  void declare(Flags& flags);

  /// Reads the inputs and the agent. If some inputs are bad, it prints why, and plans for the others with no
  /// removal: the bad ones' services cannot be told from leftovers.
  [[nodiscard]] Result<Planned> make(Console& console) const;

 private:
  InputFlags inputs_;
  OwnerFlags owner_;
  AgentFlags agent_;
  bool no_prune_{};
  bool force_{};
};

}  // namespace consul_sync::cli
