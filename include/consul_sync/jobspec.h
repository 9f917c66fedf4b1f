#pragma once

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
  std::vector<std::filesystem::path> files{};   ///< As `-var-file`: a later one wins.
  std::map<std::string, std::string> values{};  ///< As `-var`: these win over the files.
};

/// Where one instance of a group runs.
struct Allocation {
  std::string id{};
  int index{};
  std::string host_address{};          ///< Empty leaves services with the node's, and checks on loopback.
  std::string address{};               ///< Its own, for the address modes `alloc` and `driver`.
  std::map<std::string, int> ports{};  ///< Host ports by label, for those that are not static.
  /// What constraints and `${...}` see, by full name: `node.class`, `attr.kernel.name`, `meta.rack`.
  std::map<std::string, std::string> node{};
  bool canary{};
};

/// A group as it is written, before any allocation fills in its `${NOMAD_*}`.
struct GroupOutline {
  std::string name{};
  int count{};
  std::vector<std::string> dynamic_ports{};  ///< Labels, for `Allocation::ports`.
  std::vector<std::string> services{};       ///< Names of the group's Consul services, then its tasks'.
};

/// What a group comes to in one allocation.
struct Placement {
  Workload workload{};      ///< Without services if the group is ruled out.
  std::string ruled_out{};  ///< The constraint that the node fails, and its value. Empty if it fits.
  std::vector<std::string> warnings{};
};

/// Errors and warnings read like a compiler's: `file:line:column`, the line, and what to do.
/// A job never changes, so it is cheap to copy and safe to share between threads.
class Job {
 public:
  static Result<Job> load(const std::filesystem::path& file, const Variables& variables = {});
  /// `name` stands in messages, and its folder is where `file()` looks.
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
