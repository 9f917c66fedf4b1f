#pragma once

#include <optional>
#include <set>
#include <string>

#include "consul_sync/types.h"

namespace consul_sync::mocks {

/// What a request asks of the agent.
enum class Operation {
  list_services,
  list_checks,
  read_service,  ///< One service, or its health.
  read_self,
  read_catalog,
  watch,  ///< Any blocking query.
  read_key,
  other,  ///< A path that the fake does not model.
  register_service,
  deregister_service,
  register_check,
  deregister_check,
  update_check,
  set_maintenance,
  register_in_catalog,
  deregister_in_catalog,
  transaction,
  create_session,
  renew_session,
  destroy_session,
  write_key,
};

[[nodiscard]] inline bool is_write(Operation operation) { return operation >= Operation::register_service; }

/// Something that goes wrong with the requests that it matches. If several faults match a request, the one
/// that was injected first applies.
struct Fault {
  enum class Kind {
    status,       ///< Answers `status` and does nothing. A 3xx comes with a `Location`.
    delay,        ///< Does the work, and answers after `delay`.
    drop_before,  ///< Closes the connection and does nothing.
    drop_after,   ///< Does the work and closes the connection.
    /// Answers a service's registration with 500, part way through. With a sidecar, only the parent is
    /// stored. Otherwise a known service takes its new fields but no new check, and a new one is rolled back.
    half_apply,
    garbage,  ///< Does the work, and answers 200 with a body that is not JSON.
    drip,     ///< Does the work, and sends the answer one byte every 50 ms.
  };

  static constexpr int until_cleared = -1;

  Kind kind{};
  int status{500};
  Duration delay{};
  std::set<Operation> operations{};  ///< Empty matches all.
  std::string subject{};             ///< A service's ID or name, a check's ID, or a key. Empty matches all.
  int times{1};                      ///< How many requests it applies to.
};

struct LoggedRequest {
  Operation operation{};
  std::string id{};  ///< Of the service or check, where there is one.
  int status{};      ///< 0 if there was no answer.
  std::optional<Fault::Kind> fault{};
  TimePoint at{};  ///< When the agent had dealt with it, by the fake's clock.

  // Only a request that came over HTTP has these. Tokens in them are replaced by `<hidden>`.
  std::string method{};
  std::string path{};  ///< As sent, still escaped. So is the query.
  std::string query{};
  std::string body{};  ///< The first 16 KiB.
};

}  // namespace consul_sync::mocks
