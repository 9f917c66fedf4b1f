#pragma once

#include <chrono>
#include <csignal>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"

/// Nomad job files, in HCL, in HCL's JSON syntax or in the JSON of Nomad's API. Nothing here talks to Consul.
namespace consul_sync::jobspec {

/// The process's `NOMAD_VAR_*` are not read. A name that the job does not declare is an error.
struct Variables {
  std::vector<std::filesystem::path> files{};   ///< Like Nomad's variable files. A later file wins.
  std::map<std::string, std::string> values{};  ///< These win over the files.
};

/// Where one instance of a group runs.
struct Allocation {
  std::string id{};
  int index{};
  std::string host_address{};  ///< If empty, services get the node's address and checks probe loopback.
  std::string address{};       ///< The allocation's own, for the address modes `alloc` and `driver`.
  std::map<std::string, int> ports{};  ///< The host's port for each dynamic port, by label or `TASK/LABEL`.
  /// What constraints and `${...}` see, by full name: `node.class`, `attr.kernel.name`, `meta.rack`.
  std::map<std::string, std::string> node{};
  bool canary{};
  /// The host's address in each network that a port's `host_network` may name.
  std::map<std::string, std::string> host_networks{};
  bool
      pick_free_ports{};  ///< Each dynamic port that `ports` lacks gets a TCP port that is free on this host.
};

/// A group as it is written, before any allocation fills in its `${NOMAD_*}`.
struct GroupOutline {
  std::string name{};
  int count{};
  std::vector<std::string> dynamic_ports{};  ///< Labels, for `Allocation::ports`.
  std::vector<std::string> services{};       ///< Names of the group's Consul services, then its tasks'.
};

/// What a node agent needs to start and stop one task. What the job leaves out has Nomad's default.
struct Task {
  std::string name{};
  /// The `command` and `args` of the drivers `exec` and `raw_exec`. It is empty for other drivers, and if a
  /// part of it cannot be evaluated.
  std::vector<std::string> command{};
  std::map<std::string, std::string> environment{};  ///< The `NOMAD_*` variables, and the task's `env`.
  bool keeps_running{true};   ///< False for a task whose `lifecycle` has it run to its end.
  Duration shutdown_delay{};  ///< The time from the drain to the signal: the group's delay plus the task's.
  int kill_signal{SIGTERM};
  Duration kill_timeout{std::chrono::seconds{5}};  ///< The time from that signal to SIGKILL.
};

/// The services and tasks of a group in one allocation.
struct Placement {
  Workload workload{};      ///< Without services if the group is ruled out.
  std::string ruled_out{};  ///< The constraint that the node fails, and its value. Empty if it fits.
  std::vector<std::string> warnings{};
  std::vector<Task> tasks{};
  /// The dynamic ports. Store them, and give them as `Allocation::ports` when your program starts again.
  std::map<std::string, int> ports{};
  /// The variables for the group's script checks: the main task's `NOMAD_*`, and every task's ports.
  std::map<std::string, std::string> script_environment{};
};

/// Errors and warnings read like a compiler's: `file:line:column`, the line, and what to do.
/// A job never changes, so it is cheap to copy and safe to share between threads.
class Job {
 public:
  static Result<Job> load(const std::filesystem::path& file, const Variables& variables = {});
  /// `name` is the file's name in messages, and `file()` looks in its folder.
  static Result<Job> parse(std::string text, const std::filesystem::path& name,
                           const Variables& variables = {});

  [[nodiscard]] const std::string& id() const;
  [[nodiscard]] std::vector<GroupOutline> groups() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  [[nodiscard]] Result<Placement> place(const std::string& group, const Allocation& allocation) const;

 private:
  struct Parsed;
  explicit Job(std::shared_ptr<const Parsed> parsed);

  std::shared_ptr<const Parsed> parsed_;
};

}  // namespace consul_sync::jobspec
