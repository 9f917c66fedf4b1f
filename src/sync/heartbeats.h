#pragma once

#include <optional>
#include <string>

#include "sync/books.h"

namespace consul_sync {

/// Sends what is to be said on TTL checks, to checks that are on the agent and ours.
class Heartbeats {
 public:
  explicit Heartbeats(Books& books) : books_(books) {}

  Result<> report(const WorkloadId& workload, const std::string& check, Health health, std::string output,
                  TimePoint now);

  std::optional<Reconciler::Request> next(TimePoint now);
  [[nodiscard]] TimePoint next_due() const;

 private:
  /// The entry that a report speaks for, while its check is still declared or its service not yet removed.
  [[nodiscard]] const Entry* subject_of(const TtlReports::Report& report) const;
  void complete(const TtlReports::Report& report, const Result<>& result, TimePoint now);

  Books& books_;
};

}  // namespace consul_sync
