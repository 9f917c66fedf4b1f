#include "engine/target_health.h"

#include <algorithm>
#include <utility>

namespace consul_sync {
namespace {

using namespace std::chrono_literals;

// Retries are quick because a refused connection is cheap, and a restarted agent may have lost our services.
constexpr Backoff while_unreachable{50ms, 500ms};

}  // namespace

TargetHealth::TargetHealth(Duration lease, Jitter& jitter)
    : longest_wait_(lease > 0s ? std::clamp<Duration>(lease / 3, 1s, 10s) : 10s), jitter_(jitter) {}

void TargetHealth::failed(Error error, TimePoint now) {
  if (is_unreachable()) reachable_since_ = now;
  failures_.add(std::move(error));
  const int earlier = failures_.earlier_of_this_kind();
  // An agent that lists and then drops every write has not recovered, so those writes lengthen the wait too.
  retry_at_ =
      now + (is_unreachable() ? while_unreachable.wait(earlier, jitter_)
                              : Backoff{100ms, longest_wait_}.wait(earlier + blame_.unanswered(), jitter_));
}

std::optional<Error> TargetHealth::list_succeeded(TimePoint now) {
  if (is_unreachable()) reachable_since_ = now;
  auto ended = failures_.last();
  failures_.end();
  return ended;
}

bool TargetHealth::is_unreachable() const {
  return is_failing() && failures_.last()->kind == Error::Kind::unreachable;
}

}  // namespace consul_sync
