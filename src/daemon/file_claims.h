#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "consul_sync/workload.h"

// A registrar refuses a workload whose IDs another holds, one workload at a time. Files that are saved
// together may trade IDs, so who gets what is settled here, before anything is withdrawn.

namespace consul_sync::daemon {

/// Something that only one file may declare.
struct FileClaim {
  std::string what;  ///< `the service ID "web"`
  std::string origin;
};

/// In falling order of `what`, so that a message names a service's ID before its checks'.
std::vector<FileClaim> claims_of(const std::vector<Workload>& workloads);

using ClaimsByFile = std::map<std::string, std::span<const FileClaim>>;

/// The files that cannot have what they now want, each with its message. Such a file keeps what it held.
/// Of two that want one thing, the one that holds it wins, and otherwise the first.
std::map<std::string, std::string> find_clashes(const ClaimsByFile& held, const ClaimsByFile& wanted);

/// The files that hold something which another is to have.
std::vector<std::string> find_givers(const ClaimsByFile& held, const ClaimsByFile& granted);

}  // namespace consul_sync::daemon
