#pragma once

#include <string>

#include "cli/flags.h"
#include "consul_sync/connect.h"

namespace consul_sync::cli {

/// The flags that say how to reach the agent, such as `--http-addr`. They match the `consul` command's.
class AgentFlags {
 public:
  void declare(Flags& flags);

  /// Reads the `CONSUL_*` variables, overrides them with the flags, and validates the result.
  [[nodiscard]] Result<AgentConfig> config() const;

 private:
  AgentConfig given_{.address = ""};
};

/// Turns gzip off for an agent on this host, where compressing a
/// list takes longer than sending it.
AgentConfig tuned_for_speed(AgentConfig config);

/// Returns the note to print after a denied write if no token is set, and otherwise "".
std::string note_on_denial(const AgentConfig& config);

}  // namespace consul_sync::cli
