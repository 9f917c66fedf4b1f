#pragma once

#include "cli/flags.h"
#include "consul_sync/connect.h"

namespace consul_sync::cli {

/// `--http-addr`, `--token-file` and the rest, as the `consul` command has them.
class AgentFlags {
 public:
  void declare(Flags& flags);

  /// The `CONSUL_*` variables with the flags laid over them, validated.
  [[nodiscard]] Result<AgentConfig> config() const;

 private:
  AgentConfig given_{.address = ""};
};

}  // namespace consul_sync::cli
