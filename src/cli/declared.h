#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/console.h"
#include "cli/input_flags.h"
#include "config/input/input.h"
#include "consul_sync/connect.h"
#include "model/registration.h"

namespace consul_sync::cli {

/// What a command's inputs declare.
struct Declared {
  Owner owner;
  Desired desired;
  std::vector<input::FilteredGroup> filtered;
  bool ports_made_up{};
  /// Those of the inputs that are bad. While there are any, `desired` is not the whole.
  std::vector<Error> errors;
  /// The workloads that `desired` was resolved from. They are kept only for commands that use an agent.
  std::vector<Workload> workloads;
};

/// The files that one INPUT stands for. It must exist, and a directory with none needs `--allow-empty`.
Result<std::vector<std::filesystem::path>> expand_input(const InputFlags& flags, const std::string& name);

/// Reads every input and prints its warnings. Fails if none is good.
/// `agent` is where the services are to go, or null.
Result<Declared> read_declared(const InputFlags& flags, const std::optional<Owner>& owner,
                               const AgentConfig* agent, Console& console);

/// The same, but fails if any input is bad.
Result<Declared> read_whole(const InputFlags& flags, const std::optional<Owner>& owner,
                            const AgentConfig* agent, Console& console);

/// Says which groups have no services here, and why.
void note_filtered(const Declared& declared, Console& console);

}  // namespace consul_sync::cli
