#pragma once

#include <memory>
#include <string>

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

/// For a command that someone waits for. From an agent on this host, lists come sooner without gzip.
std::unique_ptr<Agent> connect_for_speed(AgentConfig config);

/// What to add when the agent denies a write, or "" if there is a token that could be given the rule.
std::string note_on_denial(const AgentConfig& config);

}  // namespace consul_sync::cli
