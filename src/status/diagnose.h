#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/registration.h"
#include "plan/observed.h"
#include "status/causes.h"
#include "status/writers.h"

namespace consul_sync::status {

/// Something that the inputs name and that yields no service: a service whose group fails a constraint, or a
/// container with a bad label.
struct LeftOut {
  std::string name;
  Cause cause;
  std::string container{};
};

/// Which services to report on.
struct Query {
  /// Unset means the services of every owner. It must be set if `desired` is.
  std::optional<Owner> owner{};
  /// If there are any, only the services with one of these names or IDs, even those that have no owner.
  std::vector<std::string> names{};
  /// What the owner's inputs declare, or null if there are no inputs.
  const Desired* desired{};
  /// What becomes of the owner's services that are not in `desired`.
  enum class Others {
    undeclared,  ///< They are reported as undeclared.
    shown,       ///< They are reported with no remark, because a bad input may declare them.
    omitted,     ///< The inputs are only a part of the owner's.
  };
  Others others{};
  std::vector<LeftOut> left_out{};
  /// Whether to report where a registered service differs from its declaration.
  bool compare_fields{};
  /// The workloads that `desired` was resolved from. They are needed to compare beside a running daemon.
  std::span<const Workload> workloads{};
};

/// What Consul holds for one node at one moment.
struct Snapshot {
  Observed agent{};
  Result<Observed> catalog{};
  std::vector<Writer> writers{};
};

// The ways in which a registered service can disagree with the inputs. None of them keeps traffic away.

/// No input declares the service.
struct Undeclared {};
/// The service cannot be updated without touching someone else's.
struct UpdateBlocked {
  Error conflict;
};
/// The service differs from its declaration.
struct Outdated {
  /// Empty if only settings that the agent does not report have changed, such as a check's interval.
  std::vector<std::string> fields;
};
using Mismatch = std::variant<Undeclared, UpdateBlocked, Outdated>;

struct RoleFinding {
  std::string name;
  bool held{};
  std::string last_result{};  ///< As of the last renewal of the lease. It is empty if that is not known.
};

/// The report on one service.
struct Finding {
  /// `unconfirmed` means that the service passes on the agent, but the catalog cannot be read, or that it
  /// passes and no one is probing it.
  enum class State { serving, unconfirmed, not_serving };
  /// Who is to keep an external service's health up to date. The writer is a running `run --catalog`.
  enum class Prober { none, writer, esm };

  Owner owner{};      ///< Empty if no owner holds the service.
  NodeName node{};    ///< Set only in a report on the whole cluster.
  Service service{};  ///< As registered, or else as declared. A filtered service has only its name.
  std::optional<Health> health{};  ///< Unset unless the service is registered.
  std::vector<Cause> causes{};
  std::vector<Cause> warnings{};  ///< Checks that are in warning, which keeps no traffic away.
  std::optional<Mismatch> mismatch{};
  std::vector<RoleFinding> roles{};
  Prober prober{};
  std::vector<std::string> disputes{};  ///< A sentence for each check on which two processes disagree.
  /// Whether a wait for the services includes this one. It leaves out services that are filtered, undeclared
  /// or being evicted, and sidecars, whose proxy may be started only after the wait.
  bool awaited{};

  [[nodiscard]] State state() const;
  /// Whether this reports on a bad file or container, and not on a service.
  [[nodiscard]] bool is_bad_input() const;
  [[nodiscard]] bool delays_wait() const {
    return awaited && (state() != State::serving || !warnings.empty());
  }
};

/// In order of owner, name and ID.
using Findings = std::vector<Finding>;

/// Reports on each service that the query selects. It does no I/O.
Findings diagnose(const Query& query, const Snapshot& snapshot);

/// Whether the service has this name or ID.
bool has_name_or_id(const Service& service, const std::string& name);
/// The same, but its container's name counts too.
bool is_called(const Service& service, const std::string& name);

/// The state's name in JSON output.
std::string_view to_word(Finding::State state);

}  // namespace consul_sync::status
