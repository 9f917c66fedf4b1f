#pragma once

#include "cli/agent_flags.h"
#include "cli/declared.h"
#include "cli/owner_flags.h"

namespace consul_sync::cli {

/// The flags with which `status` and `purge` say which services on which agent they mean.
struct ScopeFlags {
  InputFlags reading;
  OwnerFlags owner;
  AgentFlags agent;

  void declare(Flags& flags);

  /// Reads the inputs for their owner and IDs. No ID depends on a port's number, so the dynamic ports that
  /// are not given are made up.
  [[nodiscard]] Result<Declared> read(const AgentConfig& config, Console& console) const;
};

}  // namespace consul_sync::cli
