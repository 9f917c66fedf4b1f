#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/host_port.h"
#include "config/container/settings.h"
#include "config/fields/guess.h"
#include "config/jobspec/wording.h"
#include "consul_sync/result.h"
#include "consul_sync/types.h"

namespace consul_sync::input {

/// Where the services are to be registered.
enum class TargetKind { agent, catalog };

/// Says how inputs are read. The values are as the user typed them; loading checks them.
struct Options {
  std::vector<std::string> vars{};  ///< `NAME=VALUE`
  std::vector<std::filesystem::path> var_files{};
  bool allow_undeclared_vars{};

  std::vector<std::filesystem::path> node_configs{};
  std::vector<std::string> attrs{};  ///< `NAME=VALUE`
  bool ignore_constraints{};

  std::string address{};
  /// Returns the address that clients get for a service that has none. It is called only for inputs that need
  /// it. If it is empty, the node is taken to be at loopback.
  std::function<std::string()> find_node_address{};
  /// The agent's node is then another host, so a job's service gets `address` even where Nomad gives it none.
  bool agent_is_remote{};
  std::vector<std::string> ports{};  ///< `[SCOPE/]LABEL=NUMBER`

  std::string alloc_id{};  ///< Empty means a UUID derived from the owner.
  std::optional<int> alloc_index{};
  std::string alloc_address{};
  std::string group{};  ///< Empty means every group.
  bool canary{};

  bool hash_ids{};
  TargetKind target{};
  container::Settings containers{};  ///< Its address is taken from `address`.
  Owner owner{};                     ///< Empty means each file's default.

  fields::Guesses guesses{};
  bool runs_tasks{};  ///< Whether the services are declared only while the job's command runs.

  /// Set this when only some of a run's inputs are being read. A port that none of them has is then no
  /// mistake.
  bool reads_a_part{};
  /// If false, a pipe or device is an error wherever a file is expected, so that loading cannot block.
  bool allow_streams{true};

  /// The process's environment. Only `NOMAD_VAR_*` and `NOMAD_HOST_PORT_*` are used.
  std::map<std::string, std::string> environment{};

  /// If set, chooses each dynamic port that was not given, whether or not a service uses it.
  /// To keep a port when a file is read again, return the same number for the same group and label.
  std::function<Result<int>(const std::string& group, const std::string& label)> pick_port{};

  /// How messages name these options. Never null.
  const jobspec::Wording* wording{&jobspec::library_wording()};

  [[nodiscard]] std::string node_address() const {
    return find_node_address ? find_node_address() : loopback;
  }

  [[nodiscard]] container::Settings container_settings() const {
    auto settings = containers;
    settings.address = address;
    if (find_node_address) settings.node_address = find_node_address;
    return settings;
  }

  /// Whether the services must all be external. Otherwise none may be.
  [[nodiscard]] bool wants_external() const { return target == TargetKind::catalog; }
};

/// Returns this process's environment, for `Options::environment`.
std::map<std::string, std::string> process_environment();

}  // namespace consul_sync::input
