#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/console.h"
#include "cli/input_flags.h"
#include "config/input/input.h"
#include "consul_sync/connect.h"
#include "source/files/input_files.h"
#include "source/snapshot.h"

namespace consul_sync::cli {

/// What a command's inputs declare.
struct Declared : source::Snapshot {
  Owner owner;
  std::vector<input::FilteredGroup> filtered;
  bool ports_made_up{};
  std::vector<Error> errors;            ///< The failures as they are shown.
  std::vector<std::string> bad_inputs;  ///< For each error, the name of the file or container.
};

/// Fails with a suggestion if there is no such file or directory.
Result<> check_exists(const std::string& name);

/// Returns the files that one INPUT stands for. It must exist, and an empty directory needs `--allow-empty`.
Result<std::vector<std::filesystem::path>> expand_input(const InputFlags& flags, const std::string& name);

/// Returns the settings with which a `FileSource` reads the inputs.
source::FileSettings file_settings(const InputFlags& flags, input::Options options);

/// Fits a file's services to the agent's namespace, and warns of checks that recover slowly there.
Result<> prepare_for_agent(input::Loaded& loaded, const AgentConfig& agent);

/// Which of a command's inputs must be good. A container's bad label is only added to the errors.
enum class MustLoad { no_input, one_input, every_input };

/// Reads every input and prints its warnings. `agent` is the agent that the services are meant for, or null.
Result<Declared> read_declared(MustLoad must_load, const InputFlags& flags, const std::optional<Owner>& owner,
                               const AgentConfig* agent, Console& console);

/// Prints which groups have no services on this node, and why.
void note_filtered(const Declared& declared, Console& console);

/// Fails if others would share the file's default owner: hosts in the catalog, or the environments that are
/// made from a definition whose variables are set from outside.
[[nodiscard]] Result<> require_default_owner(const input::Loaded& loaded, const input::Options& options);

}  // namespace consul_sync::cli
