#include "engine/pass_schedule.h"

#include <algorithm>
#include <utility>

#include "base/duration.h"

namespace consul_sync {
namespace {

using namespace std::chrono_literals;

constexpr Duration interval_with_watches = 2min;
constexpr Duration interval_without_watches = 30s;

// A refused connection costs nobody anything, and an agent that is back empty should not wait for us.
constexpr Backoff while_unreachable{50ms, 500ms};

// Listing costs about 10 microseconds an item, so this keeps hinted passes to a twentieth of the time.
constexpr Duration rest_per_item = 200us;
constexpr Duration shortest_rest = 100ms;

// One service's unanswered write may be that service's doing, and must not hold up the others.
constexpr std::size_t unanswered_before_blaming_agent = 3;

bool is_unanswered(const Error& error) {
  return error.kind == Error::Kind::no_answer || error.kind == Error::Kind::throttled;
}

}  // namespace

PassSchedule::PassSchedule(const SyncOptions& options, Jitter& jitter)
    : interval_(options.resync_interval),
      longest_retry_(options.lease > 0s ? std::clamp<Duration>(options.lease / 3, 1s, 10s) : 10s),
      jitter_(jitter) {}

void PassSchedule::hint() { wish_ = std::max(wish_, Wish::hinted); }

void PassSchedule::demand() { wish_ = std::max(wish_, Wish::demanded); }

void PassSchedule::list_first() { wish_ = Wish::before_writes; }

void PassSchedule::retry_now() { retry_due_ = begun_at_; }

void PassSchedule::set_watching(bool watching) {
  if (std::exchange(watching_, watching) != watching && listed_pass_ > 0) schedule_periodic();
}

TimePoint PassSchedule::urgent_due() const {
  if (under_way_ || wish_ == Wish::before_writes) return TimePoint::min();
  return failures_.last() ? retry_due_ : periodic_due_;
}

TimePoint PassSchedule::asked_due(TimePoint needed) const {
  if (!is_connected()) return TimePoint::max();
  if (wish_ == Wish::demanded) return listed_at_;
  return wish_ == Wish::hinted ? quiet_from_ : std::max(needed, quiet_from_);
}

void PassSchedule::begin(TimePoint now) {
  under_way_ = true;
  ++begun_;
  begun_at_ = now;
  wish_ = Wish::none;
}

std::optional<Error> PassSchedule::succeeded(TimePoint now, std::size_t items_listed) {
  under_way_ = false;
  listed_pass_ = begun_;
  listed_at_ = begun_at_;
  quiet_from_ = now + std::max(shortest_rest, rest_per_item * static_cast<int>(items_listed));
  schedule_periodic();
  auto ended = failures_.last();
  failures_.end();
  return ended;
}

void PassSchedule::failed(TimePoint now, Error error) {
  under_way_ = false;
  const bool unreachable = error.kind == Error::Kind::unreachable;
  failures_.add(std::move(error));
  // An agent that lists and then drops every write has not recovered, so those count too.
  const auto earlier =
      failures_.earlier_of_this_kind() + (unreachable ? 0 : static_cast<int>(unanswered_.size()));
  retry_due_ =
      now + (unreachable ? while_unreachable : Backoff{100ms, longest_retry_}).wait(earlier, jitter_);
}

bool PassSchedule::blames_agent(const ServiceId& service, const Error& error) {
  if (!is_unanswered(error)) return error.kind == Error::Kind::unreachable;
  return unanswered_.insert(service).second && unanswered_.size() >= unanswered_before_blaming_agent;
}

bool PassSchedule::is_unreachable() const {
  return failures_.last() && failures_.last()->kind == Error::Kind::unreachable;
}

void PassSchedule::schedule_periodic() {
  const auto interval = interval_.value_or(watching_ ? interval_with_watches : interval_without_watches);
  periodic_due_ = std::max(after(listed_at_, jitter_.shorten(interval, 10)), quiet_from_);
}

}  // namespace consul_sync
