#pragma once

#include <optional>
#include <string>

#include "engine/books.h"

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
  void complete(const TtlReports::Report& report, const Result<>& result, TimePoint now);

  Books& books_;
};

}  // namespace consul_sync
