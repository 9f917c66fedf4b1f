#pragma once

#include <memory>
#include <string>

#include "cli/agent_flags.h"
#include "cli/declared.h"
#include "cli/owner_flags.h"
#include "runtime/one_shot.h"

namespace consul_sync::cli {

/// The inputs of `plan` or `apply`, read and ready to be compared with the agent.
struct Prepared {
  std::unique_ptr<Target> target;
  Declared declared;
  PassOptions options;
  std::string denial_note;  ///< What to print if a write is denied. It may be empty.

  [[nodiscard]] Goal goal() { return {declared.workloads, declared.desired, options, declared.reports}; }

  /// Returns the error that the command ends with. Bad input decides the exit status, whatever else fails.
  [[nodiscard]] Error final_error(Error error) const;
};

/// The flags that `plan` and `apply` share, so that the one shows exactly what the other does.
class GoalFlags {
 public:
  void declare(Flags& flags);

  /// Reads the inputs. If some are bad, it prints why and goes on with the others. Nothing is removed then,
  /// because the bad inputs' services cannot be told from leftovers.
  [[nodiscard]] Result<Prepared> prepare(Console& console) const;

 private:
  InputFlags inputs_{.given = {.guesses = fields::Guesses::refuse}};
  OwnerFlags owner_;
  AgentFlags agent_;
  bool no_prune_{};
  bool force_{};
};

/// Call this after the goal has been compared with the agent, which shows whether a daemon probes the roles.
void warn_of_unprobed_roles(const Desired& desired, Console& console);

/// Warns if the services have checks that only `run --catalog` would probe, and none is running.
void warn_of_unprobed_checks(const Prepared& prepared, Console& console);

/// Says that some services still depend on a running daemon, in case the user meant to take them over from
/// it.
void note_running_daemon(const Planned& planned, Console& console);

}  // namespace consul_sync::cli
