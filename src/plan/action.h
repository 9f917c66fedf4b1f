#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "consul_sync/result.h"
#include "consul_sync/workload.h"
#include "plan/field_changes.h"

namespace consul_sync {

/// A check that keeps its ID and must be deleted and created again. Otherwise the agent would keep its old
/// probe running beside one of another type, or keep its old status for a new address. While the check is
/// gone, a copy with another ID, the stand-in, does its work.
struct CheckReset {
  CheckId check;
  CheckId stand_in;
  ServiceId holder;  ///< The service that has the check now. It may be another service of ours.
  /// If the holder is another service, this is left there in the check's place.
  std::optional<Check> placeholder;
};

// In `Register` and `Update`, the service is what to send, with the status that each check starts in.

struct Register {
  Service service;
  std::vector<CheckReset> resets;
};

struct Update {
  Service service;
  /// This is empty if the write is forced, or if the change is in something that the agent does not report,
  /// such as a check's settings or a proxy's config.
  std::vector<FieldChange> changes;
  bool declaration_changed{};  ///< The digest differs. Otherwise the write repairs drift, or is forced.
  /// The service, its sidecar or both, where another tool may have set the tags.
  std::vector<ServiceId> keep_catalog_tags;
  std::vector<CheckReset> resets;
  std::vector<CheckId> stale_checks;
  /// The settings of a running check may change, and no list would show whether they have.
  bool may_edit_checks{};
  bool lease_is_missing{};
  bool last_write_failed{};              ///< The registered digest is unconfirmed.
  std::vector<FieldChange> check_edits;  ///< They are only for a plan to show, so the engine leaves them out.
  /// Nothing changes but whether the checks have the service reaped, which follows its maintenance mode.
  bool only_reaping_changes{};
  NodeName node;  ///< Where the catalog has the tags to keep. It is empty if no list has shown the name.
};

/// Which token a service was registered with. The agent goes on using that token to sync the service to the
/// catalog and to remove it from there, and both fail in silence once the token is deleted.
enum class RegisteredWith { unknown_token, current_token, replaced_token };

/// Whether the agent may be syncing the service with a token that has been deleted.
inline bool may_have_deleted_token(RegisteredWith registered_with, bool tokens_in_use) {
  return registered_with == RegisteredWith::replaced_token ||
         (registered_with == RegisteredWith::unknown_token && tokens_in_use);
}

// In `Remove`, `Evict` and `Stop`, the service is as the agent listed it.

/// A service whose ID differs from a removed one's in case alone. The catalog drops it too, so it is
/// registered again exactly as listed.
struct CaseTwin {
  Service service;
  bool has_checks{};
};

struct Remove {
  enum class Presence {
    listed,
    lost,     ///< The agent has lost the service, and the catalog may still hold it.
    removed,  ///< We have removed it before. Nothing is written unless the catalog still holds it.
    unknown,  ///< No list shows the service, perhaps because its token is revoked.
  };

  Service service;
  Presence presence{};
  RegisteredWith registered_with{};
  std::vector<CaseTwin> case_twins;
};

/// The removal of an ID that the agent may be unable to address.
struct Evict {
  Service service;
  bool under_way{};  ///< The service is already critical and waits to be reaped, so nothing is sent.
};

/// Takes the place of the removal of a service that stops in maintenance mode. The service gets one check
/// that is critical and never has it reaped, and loses our other checks.
struct Stop {
  Service service;
  std::vector<CheckId> stale_checks;
};

/// A declared service that cannot be written without touching someone else's.
struct Conflict {
  Service service;
  Error reason;
};

using Action = std::variant<Register, Update, Remove, Evict, Conflict, Stop>;

/// How an action that succeeded has ended.
enum class Outcome {
  done,
  unneeded,  ///< The service was gone already, so nothing was written.
  evicting,  ///< The service is critical now, and Consul reaps it within about 90 seconds.
};

const Service& service_of(const Action& action);

/// Returns the checks that a `Register` or an `Update` resets.
std::span<const CheckReset> resets_of(const Action& action);

inline bool registers(const Action& action) {
  return std::holds_alternative<Register>(action) || std::holds_alternative<Update>(action);
}

inline bool is_removal(const Action& action) {
  return std::holds_alternative<Remove>(action) || std::holds_alternative<Evict>(action) ||
         std::holds_alternative<Stop>(action);
}

/// Returns the error with the message `cannot VERB "web" (ID): its message`.
Error failure_to(std::string_view verb, const Service& service, Error error);

inline Error explain(const Conflict& conflict) {
  return failure_to("register", conflict.service, conflict.reason);
}

}  // namespace consul_sync
