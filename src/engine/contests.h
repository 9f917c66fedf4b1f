#pragma once

#include <map>
#include <optional>

#include "consul_sync/types.h"

namespace consul_sync {

/// Counts how often our work on an ID is undone, to tell a fight from an accident.
class Contests {
 public:
  /// From the fourth strike in a row: how many came before it that were also part of the fight.
  std::optional<int> strike(const ServiceId& id, TimePoint now) {
    auto& contest = contests_[id];
    contest.last = now;
    if (++contest.strikes <= accidents) return {};
    return contest.strikes - accidents - 1;
  }

  void forget_old(TimePoint now) {
    std::erase_if(contests_, [&](const auto& contest) { return now - contest.second.last > memory; });
  }

 private:
  static constexpr int accidents = 3;
  // Longer than one round can take: both sides' longest back-off, and a periodic pass each.
  static constexpr std::chrono::minutes memory{4};

  struct Contest {
    int strikes{};
    TimePoint last;
  };
  std::map<ServiceId, Contest> contests_;
};

}  // namespace consul_sync
