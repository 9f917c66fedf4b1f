#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "consul_sync/types.h"

namespace consul_sync {

/// Counts how often our work on an ID is undone. A few times may be an accident. More often means that
/// another process keeps writing the same ID.
class FlapDetector {
 public:
  /// Records that our work was undone. If the ID is flapping, returns how many earlier calls found it
  /// flapping.
  std::optional<int> undone(const ServiceId& id, TimePoint now) {
    auto& history = histories_[id];
    history.last = now;
    if (++history.times <= times_by_accident) return {};
    return history.times - times_by_accident - 1;
  }

  /// Records that we overwrite what another process has declared. That process may still be running.
  void overwritten_by_us(const ServiceId& id, TimePoint now) { histories_[id].last = now; }
  /// Whether another process may have written the ID lately.
  [[nodiscard]] bool has_rival(const ServiceId& id, TimePoint now) const {
    return histories_.contains(id) && now - histories_.at(id).last <= memory;
  }

  void forget_old(TimePoint now) {
    std::erase_if(histories_, [&](const auto& entry) { return now - entry.second.last > memory; });
  }

 private:
  static constexpr int times_by_accident = 3;
  // An ID's count is forgotten after this long. Two competing processes undo each other's writes sooner, even
  // at their longest backoff.
  static constexpr std::chrono::minutes memory{4};

  struct History {
    int times{};
    TimePoint last;
  };
  std::map<ServiceId, History> histories_;
};

}  // namespace consul_sync
