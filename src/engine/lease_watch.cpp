#include "engine/lease_watch.h"

#include <fmt/format.h>

#include "base/catching.h"
#include "base/duration.h"
#include "engine/heartbeats.h"

namespace consul_sync {

LeaseWatch::Permission LeaseWatch::may_renew() {
  if (!is_alive_) return {true};
  const auto alive = catching("is_alive", [&] { return Result<bool>{is_alive_()}; });
  const bool was_refusing = std::exchange(refusing_, !alive.value_or(false));
  if (!refusing_ || was_refusing) return {!refusing_};
  return {false,
          Event{.kind = Event::Kind::failed,
                .message = "leases are not being renewed, because " +
                           (alive ? "this program has stopped making progress" : alive.error().message)}};
}

std::optional<Event> LeaseWatch::renewed(Duration late_by, TimePoint now) {
  const auto gap = Heartbeats::renewal_interval(lease_) + late_by;
  if (gap < lease_ || (warned_at_ && now - *warned_at_ < lease_)) return {};
  // After this many lease lengths without a warning, a warning counts as a new problem and is logged again.
  constexpr int quiet_leases = 10;
  repeats_ = warned_at_ && (now - *warned_at_) / lease_ < quiet_leases ? repeats_ + 1 : 0;
  warned_at_ = now;
  const auto whole_seconds = [](Duration time) {
    return format_duration(std::chrono::ceil<std::chrono::seconds>(time));
  };
  return Event{.kind = Event::Kind::failed,
               .message = fmt::format(
                   "a lease of {} was renewed only after {}, so healthy services may have turned "
                   "critical: the agent or this host is too slow for it, and a lease of {} would do",
                   format_duration(lease_), whole_seconds(gap), whole_seconds(2 * gap)),
               .repeats = repeats_,
               .remedy = Remedy::longer_lease};
}

}  // namespace consul_sync
