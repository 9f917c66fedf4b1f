#include "daemon/drain.h"

#include <algorithm>
#include <utility>

#include "base/duration.h"

namespace consul_sync::daemon {
namespace {

constexpr Duration default_shutdown_delay = std::chrono::seconds{3};

// Together with the default delay, this fits in the 10 s that container runtimes allow for a stop.
constexpr auto longest_stall = std::chrono::seconds{5};

constexpr auto confirmation_poll_interval = std::chrono::milliseconds{10};

}  // namespace

Drain::Drain(Daemon& daemon, std::optional<Duration> delay, std::string reason)
    : daemon_(daemon),
      delay_(delay.value_or(daemon.declared_shutdown_delay().value_or(default_shutdown_delay))),
      removals_(daemon.count_of(Event::Kind::removed)) {
  const auto services = daemon_.report().services;
  if (services.empty()) skip_delay();
  any_was_synced_ = std::ranges::count(services, SyncState::synced, &ServiceStatus::state) > 0;
  daemon_.remove_all(std::move(reason));
}

bool Drain::advance() {
  const auto confirmation = daemon_.confirm_removals();
  confirmed_ = confirmation.has_value();
  if (!delay_began_at_) {
    if (!confirmed_ && should_wait_for_agent()) return true;
    if (!confirmed_)
      daemon_.log(LogLevel::warning, "the drain goes on, though " + confirmation.error().message);
    if (delay_ > Duration::zero()) {
      daemon_.log(LogLevel::info, "waiting " + format_duration(delay_) +
                                      " for traffic to stop; SIGINT (Ctrl-C) ends the wait");
    }
    delay_began_at_ = Clock::now();
  }
  over_ = Clock::now() >= after(*delay_began_at_, delay_);
  return !over_;
}

bool Drain::should_wait_for_agent() {
  if (interrupted_) return false;
  if (!any_was_synced_) {
    const auto error = daemon_.report().agent_error;
    if (error && error->kind == Error::Kind::unreachable) return false;
  }
  // Removing thousands of services can take longer than `longest_stall`, so each removal restarts the
  // timeout.
  if (const auto removals = daemon_.count_of(Event::Kind::removed);
      std::exchange(removals_, removals) != removals)
    progressed_at_ = Clock::now();
  return Clock::now() < progressed_at_ + longest_stall;
}

TimePoint Drain::next_due() const {
  if (!confirmed_) return Clock::now() + confirmation_poll_interval;
  return over_ ? TimePoint::max() : after(*delay_began_at_, delay_);
}

void Drain::handle(Signal signal) {
  // A wrapper that signals both this process and its group makes the signal that began the drain come twice.
  constexpr auto duplicate_window = std::chrono::milliseconds{250};
  if (signal.number != SIGINT || Clock::now() < began_at_ + duplicate_window) return;
  skip_delay();
  interrupted_ = true;
}

}  // namespace consul_sync::daemon
