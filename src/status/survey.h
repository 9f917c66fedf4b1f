#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "status/diagnose.h"
#include "target/target.h"

namespace consul_sync::status {

/// Lists the target, with the connection's token and each of these, and then reads what clients see of it.
/// It looks up the writer of this owner, or by default of every owner.
Result<Snapshot> take_snapshot(Target& target, const std::vector<Secret>& tokens = {},
                               const std::optional<Owner>& owner = {});

/// What one look at Consul has shown.
struct Survey {
  Findings findings;
  /// Whether a service is missing that no finding stands for, as when nothing is registered under a name.
  bool lacks_service{};

  /// Whether a wait for the services is over.
  [[nodiscard]] bool all_passing() const;
};

/// Sums up the findings. If no inputs say what to expect, there must be a service for each of the query's
/// names, and at least one in all.
Survey survey_of(Findings findings, const Query& query);

/// Takes a snapshot, and sums up what it shows of the services that the query selects.
Result<Survey> survey(Target& target, const Query& query);

/// Is told before each pause how many services are not passing yet, and how much time is left. The count is
/// zero while the agent cannot be read or has no service to wait for.
using WaitProgress = std::function<void(std::size_t services, Duration left)>;

/// Calls `look` until all services are passing or `limit` has passed, and returns its last result.
Result<Survey> survey_until_passing(const std::function<Result<Survey>()>& look, Duration limit,
                                    const WaitProgress& on_progress);

}  // namespace consul_sync::status
