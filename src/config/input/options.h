#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/types.h"

namespace consul_sync::input {

/// The flags that say how inputs are read, as they were typed. Reading checks them and names the bad one.
struct Options {
  std::vector<std::string> vars{};  ///< `NAME=VALUE`
  std::vector<std::filesystem::path> var_files{};
  bool allow_undeclared_vars{};

  std::vector<std::filesystem::path> node_configs{};
  std::vector<std::string> attrs{};  ///< `NAME=VALUE`
  bool ignore_constraints{};

  std::string address{};
  std::vector<std::string> ports{};  ///< `[SCOPE/]LABEL=NUMBER`

  std::string alloc_id{};  ///< Empty means a UUID derived from the owner.
  std::optional<int> alloc_index{};
  std::string alloc_address{};
  std::string group{};  ///< Empty means every group.
  bool canary{};

  bool hash_ids{};
  Owner owner{};  ///< Empty means each file's default.

  /// The run has other inputs than those now read, so a `--port` that names nothing in these is no mistake.
  bool reads_a_part{};

  /// The process's variables. Only `NOMAD_VAR_*` and `NOMAD_HOST_PORT_*` are looked at.
  std::map<std::string, std::string> environment{};

  /// If set, chooses each dynamic port that was not given, whether or not a service uses it.
  /// To keep a port when a file is read again, answer the same group and label the same way.
  std::function<Result<int>(const std::string& group, const std::string& label)> pick_port{};
};

/// This process's variables, for `Options::environment`.
std::map<std::string, std::string> process_environment();

}  // namespace consul_sync::input
