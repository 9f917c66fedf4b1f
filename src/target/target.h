#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "consul_sync/result.h"
#include "plan/action.h"
#include "plan/observed.h"

namespace consul_sync {

/// A status to report on a TTL check.
struct CheckResult {
  CheckId check;
  Health health{};
  std::string output;
  Secret token;
};

/// The place where services are registered. One thread at a time may use it. A call never throws and is never
/// retried, and the message of its error says what to do.
class Target {
 public:
  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  /// Whether the connection has an ACL token of its own.
  [[nodiscard]] virtual bool has_token() const = 0;

  /// Lists what this token may see, and gives each listed service that token. The empty token stands for the
  /// connection's own.
  virtual Result<Lists> list(const Secret& token) = 0;

  /// Sends an action's requests, in an order that is safe to interrupt at any point. `node` may be empty.
  virtual Result<Outcome> write(const Action& action, const NodeName& node) = 0;

  /// With a reason, maintenance mode begins. Without one, it ends.
  virtual Result<> set_maintenance(const Service& service, const std::optional<std::string>& reason) = 0;

  virtual Result<> report(const CheckResult& result) = 0;

  /// How many writes or reports the target can use at once. The two calls below return one result for each.
  [[nodiscard]] virtual std::size_t batch_size() const { return 1; }
  virtual std::vector<Result<Outcome>> write_all(std::span<const Action* const> actions,
                                                 const NodeName& node);
  virtual std::vector<Result<>> report_all(std::span<const CheckResult> results);

  /// Whether a write fails if someone else has changed its service since the list.
  [[nodiscard]] virtual bool writes_conditionally() const { return false; }

  // `Agent` documents these three. If there is no other connection, all work takes turns on this one.
  virtual Result<bool> reload_credentials() = 0;
  [[nodiscard]] virtual std::unique_ptr<Target> another_connection() const { return nullptr; }
  virtual void cancel() = 0;
};

/// Lists with the connection's token and then with each further one, and merges the lists.
Result<Observed> observe(Target& target, std::vector<Secret> tokens = {});

}  // namespace consul_sync
