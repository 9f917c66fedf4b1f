#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/definition/top_level_check.h"
#include "config/input/options.h"
#include "config/jobspec/node.h"
#include "consul_sync/jobspec.h"
#include "consul_sync/result.h"
#include "consul_sync/workload.h"
#include "model/omission.h"

// Loads the files that users name. Every failure is an `Error::Kind::invalid`. Its message, like each
// warning, is ready to print: one or more diagnostics (`file:line:column: error: ...`), with no newline at
// the end.

namespace consul_sync::input {

/// `-` is standard input, whatever the working directory holds.
bool is_directory_input(const std::filesystem::path& input);

/// Returns the files that an input stands for. A directory gives its visible `*.hcl`, `*.nomad`, `*.job` and
/// `*.json` files, sorted, and may give none. It leaves out pipes and devices, and adds a warning for each.
/// Anything else gives itself, even `-` or a missing file.
Result<std::vector<std::filesystem::path>> expand(const std::filesystem::path& input,
                                                  std::vector<std::string>* warnings = nullptr);

/// A group that has no services on this node, because of a constraint.
struct FilteredGroup {
  std::vector<std::string> services{};  ///< The names of the services that it would have had.
  std::string message{};  ///< The constraint, its position and the node's value, ready to print.
};

struct PortInUse {
  std::string group{};
  std::string label{};
  int number{};  ///< On the host.
  bool operator==(const PortInUse&) const = default;
};

/// What one file declares.
struct Loaded {
  enum class Kind { job, definitions, containers };

  /// Where the variables of a definition file got their values.
  enum class Variables { not_evaluated, from_defaults, from_outside };

  Kind kind{};
  std::string name{};  ///< A job's ID; for definitions, the first service's name.
  /// A job has one for each group that is placed here, and a definition file has one. They are valid.
  std::vector<Workload> workloads{};
  Owner default_owner{};  ///< Empty for standard input.
  std::vector<std::string> warnings{};
  std::vector<FilteredGroup> filtered{};

  /// The Consul namespace of a job whose services all ask for the same one. The services then have none of
  /// their own.
  std::string consul_namespace{};
  /// The node's address, if checks that were generated for these services probe it.
  std::string probed_node_address{};
  /// The checks that were left out, if guesses are refused. The input is good only if the agent has them all.
  std::vector<definition::NodeCheck> node_checks{};
  std::vector<PortInUse> ports{};  ///< The ports of a job.
  /// The `NOMAD_*` variables of the placed groups. If two groups set the same one, the first wins.
  std::map<std::string, std::string> child_environment{};
  std::vector<jobspec::Task> tasks{};  ///< Those of the placed groups, with `Options::runs_tasks`.

  // How Nomad would stop the tasks of the placed groups. What the job leaves out is unset.
  std::optional<Duration> shutdown_delay{};  ///< The group's delay plus the task's.
  std::optional<int> kill_signal{};
  std::optional<Duration> kill_timeout{};
  std::vector<std::string> stop_warnings{};  ///< Where one process cannot be stopped as all the tasks ask.

  /// The checks for services that this file does not declare. They take effect through `link` (linking.h).
  std::vector<definition::TopLevelCheck> top_level_checks{};

  Variables variables{};

  std::vector<Omission> omissions{};  ///< The services that containers lack.
  std::string container_errors{};     ///< Why some of the containers have no services. It is ready to print.
};

/// What loading one file depended on. It is filled in even if loading failed.
struct Reads {
  /// The variable files, the node configurations, and the files that functions looked at.
  std::vector<std::filesystem::path> other_files{};
  /// Loading failed, and the file or one of those could not be read. A later attempt may succeed even though
  /// no file has changed.
  bool unreadable{};
  std::optional<std::size_t> text_hash{};  ///< Of the text that was loaded, if the file could be read.
};

/// Returns the `text_hash` that loading the file would give now, without parsing it. A stream is not read.
std::optional<std::size_t> read_text_hash(const std::filesystem::path& file);

/// Reads a file, or standard input for `-`. An empty file is an error.
Result<Loaded> load(const std::filesystem::path& file, const Options& options);

/// The same for text that is already in memory, as if it had been read from `file`.
Result<Loaded> load_text(std::string text, const std::filesystem::path& file, const Options& options);

/// Reads several files, and returns one result and one `Reads` for each. An option that names a group, a port
/// or a variable is a mistake only if none of the files has that name.
std::vector<Result<Loaded>> load_all(const std::vector<std::filesystem::path>& files, const Options& options,
                                     std::vector<Reads>* reads = nullptr);

/// Like `load_all`, for a caller that has no other inputs: it also links the files to each other (linking.h).
std::vector<Result<Loaded>> load_linked(const std::vector<std::filesystem::path>& files,
                                        const Options& options);

/// Finds a mistake in the options themselves, without reading any file.
Result<> validate(const Options& options);

struct NodeFact {
  using From = jobspec::Fact::From;

  std::string name{};  ///< As a job writes it: `attr.kernel.name`, `meta.rack`, `node.class`.
  std::string value{};
  From from{};
  std::string origin{};  ///< In words, such as `this host`, `client.hcl:4:3` or `Nomad's default`.
};

struct NodeReport {
  std::vector<NodeFact> facts{};  ///< Sorted by name.
  std::vector<std::string> warnings{};
};

/// Returns the facts that constraints and `${...}` references see.
Result<NodeReport> describe_node(const Options& options);

}  // namespace consul_sync::input
