#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "consul_sync/types.h"

namespace consul_sync::daemon {

/// What each workload's container last did. The syncer knows only that a service is declared or is not, so
/// the log takes the reason for a registration or a removal from here.
class RecentCauses {
 public:
  void note(const WorkloadId& workload, std::string cause, TimePoint now) {
    // A workload that is removed gets no further note, and its removal may have to wait for the agent.
    std::erase_if(causes_,
                  [&](const auto& entry) { return now - entry.second.noted_at > std::chrono::hours{1}; });
    causes_[workload] = {std::move(cause), now};
  }

  [[nodiscard]] std::optional<std::string> of(const WorkloadId& workload) const {
    const auto found = causes_.find(workload);
    return found != causes_.end() ? std::optional{found->second.text} : std::nullopt;
  }

 private:
  struct Cause {
    std::string text;
    TimePoint noted_at;
  };

  std::map<WorkloadId, Cause> causes_;
};

}  // namespace consul_sync::daemon
