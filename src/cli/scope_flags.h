#pragma once

#include "cli/agent_flags.h"
#include "cli/declared.h"
#include "cli/owner_flags.h"

namespace consul_sync::cli {

/// The flags of `status` and `purge` that select an agent and the services on it.
struct ScopeFlags {
  InputFlags input_flags;
  OwnerFlags owner;
  AgentFlags agent;

  void declare(Flags& flags);

  /// Reads the inputs, to learn their owner and their services' IDs. A dynamic port that was
  /// not given gets a placeholder number, which is safe because no service's ID depends on it.
  [[nodiscard]] Result<Declared> read(MustLoad must_load, const std::optional<Owner>& as_owner,
                                      const AgentConfig& config, Console& console) const;
};

}  // namespace consul_sync::cli
