#pragma once

#include <memory>

#include "cli/agent_flags.h"
#include "cli/command.h"
#include "cli/declared.h"
#include "cli/owner_flags.h"
#include "runtime/one_shot.h"

namespace consul_sync::cli {

/// What `plan` and `apply` share, so that the one shows exactly what the other does.
class SyncCommand : public Command {
 protected:
  void declare_goal(Flags& flags);
  /// Connects, and reads the inputs. If some are bad, it prints why and goes on with the others. Nothing is
  /// removed then, because the bad inputs' services cannot be told from leftovers. The calls below need this
  /// one first.
  [[nodiscard]] Result<Goal> read_goal(Console& console);

  [[nodiscard]] Target& target() const { return *target_; }
  [[nodiscard]] const Declared& declared() const { return declared_; }
  [[nodiscard]] const AgentConfig& agent() const { return config_; }
  /// Bad input decides the exit status, whatever else fails.
  [[nodiscard]] tl::unexpected<Error> fail_with(Error error) const;

 private:
  InputFlags inputs_{.given = {.guesses = fields::Guesses::refuse}};
  OwnerFlags owner_;
  AgentFlags agent_;
  bool no_prune_{};
  bool force_{};

  AgentConfig config_;
  std::unique_ptr<Target> target_;
  std::optional<EarlyList> early_list_;
  Declared declared_;
};

}  // namespace consul_sync::cli
