#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "consul_sync/jobspec.h"
#include "consul_sync/result.h"
#include "consul_sync/workload.h"

/// Consul's service-definition files, in HCL or JSON, alone or as part of an agent's configuration.
/// Nothing here talks to Consul.
namespace consul_sync::definition {

/// For the files that have `variable` blocks. A name that none of the files declares is an error.
using Variables = jobspec::Variables;

/// Errors and warnings read like a compiler's: `file:line:column`, the line, and what to do.
struct Definitions {
  /// One for each file, with an ID made from the file's absolute path. Services and checks have the IDs that
  /// Consul would give them.
  std::vector<Workload> workloads{};
  std::vector<std::string> warnings{};
};

/// Reads one file, or the visible `*.hcl`, `*.nomad`, `*.job` and `*.json` files of a directory. A top-level
/// check is added to the service that its `service_id` names, in whichever of the files that service is.
/// Fails if any file has an error or is a Nomad job, and for a directory that has no such file.
Result<Definitions> load(const std::filesystem::path& path, const Variables& variables = {});

/// Reads text as if it were the content of the file `name`. `file()` looks in its folder.
Result<Definitions> parse(std::string text, const std::filesystem::path& name,
                          const Variables& variables = {});

}  // namespace consul_sync::definition
