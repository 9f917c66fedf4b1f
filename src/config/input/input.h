#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/input/options.h"
#include "config/jobspec/node.h"
#include "consul_sync/result.h"
#include "consul_sync/workload.h"

// The one way in for the files that users name. Every failure is an `Error::Kind::invalid` whose message is
// ready to print: one or more diagnostics (`file:line:column: error: ...`), with no newline at the end. So is
// each warning.

namespace consul_sync::input {

/// The files that an INPUT stands for. A directory gives its visible `*.hcl`, `*.nomad` and `*.json` files,
/// sorted, and may give none. Anything else, `-` or a missing file included, gives itself.
Result<std::vector<std::filesystem::path>> expand(const std::filesystem::path& input);

/// A group that has no services on this node.
struct FilteredGroup {
  std::vector<std::string> services{};  ///< The names of those that it would have had.
  std::string message{};  ///< The constraint, where it stands and the node's value, ready to print.
};

struct PortInUse {
  std::string group{};
  std::string label{};
  int number{};  ///< On the host.
  bool operator==(const PortInUse&) const = default;
};

/// What one file declares.
struct Loaded {
  enum class Kind { job, definitions };

  Kind kind{};
  std::string name{};  ///< A job's ID; for definitions, the first service's name.
  /// Valid. One for each group that is placed here; one for a definition file.
  std::vector<Workload> workloads{};
  Owner default_owner{};  ///< Empty for standard input.
  std::vector<std::string> warnings{};
  std::vector<FilteredGroup> filtered{};

  /// The one that all of a job's services ask for, which they then do not repeat. Where they differ, each has
  /// its own.
  std::string consul_namespace{};
  std::optional<Duration> shutdown_delay{};  ///< The longest that a placed group or task declares.
  std::vector<PortInUse> ports{};            ///< Of a job.
  /// The `NOMAD_*` variables of the placed groups; of two groups that set one, the first wins.
  std::map<std::string, std::string> child_environment{};
};

/// Reads a file, or standard input for `-`. An empty file is an error.
Result<Loaded> load(const std::filesystem::path& file, const Options& options);

/// The same for text that is already in memory, as if it had been read from `file`.
Result<Loaded> load_text(std::string text, const std::filesystem::path& file, const Options& options);

/// Reads several files, one result for each. A flag names something unknown only if none of the jobs has it.
/// `other_files` gets what else each result depends on, even a failed one: var files, node configs, and files
/// that functions looked at.
std::vector<Result<Loaded>> load_all(const std::vector<std::filesystem::path>& files, const Options& options,
                                     std::vector<std::vector<std::filesystem::path>>* other_files = nullptr);

/// Finds a mistake in the flags themselves, without reading any file.
Result<> validate(const Options& options);

struct NodeFact {
  using From = jobspec::Fact::From;

  std::string name{};  ///< As a job writes it: `attr.kernel.name`, `meta.rack`, `node.class`.
  std::string value{};
  From from{};
  std::string origin{};  ///< For people: `this host`, `client.hcl:4:3`, `--attr`, `Nomad's default`.
};

struct NodeReport {
  std::vector<NodeFact> facts{};  ///< Sorted by name.
  std::vector<std::string> warnings{};
};

/// What constraints and `${...}` see.
Result<NodeReport> describe_node(const Options& options);

}  // namespace consul_sync::input
