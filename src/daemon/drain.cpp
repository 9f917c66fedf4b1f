#include "daemon/drain.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/text.h"

namespace consul_sync::daemon {
namespace {

// With the default delay, this fits in the 10 s that container runtimes allow for a stop.
constexpr auto longest_stall = std::chrono::seconds{5};

}  // namespace

Drain::Drain(Session& session, Duration delay)
    : session_(session), unconfirmed_(session.declarations().workloads()), delay_(delay) {
  session_.set_draining();
  const auto services = session_.syncer().status();
  if (services.empty()) skip_delay();
  any_synced_ = std::ranges::count(services, SyncState::synced, &ServiceStatus::state) > 0;
  // Those that an edit dropped a moment ago are still there too.
  for (const auto& service : services) unconfirmed_.insert(service.workload);
  session_.syncer().hold_removals({});
  for (const auto& workload : unconfirmed_) session_.declarations().remove(workload);
  removals_ = session_.count_of(Event::Kind::removed);
}

bool Drain::advance() {
  if (!delay_from_) {
    const auto confirmed = confirmation();
    if (!confirmed && worth_waiting()) return true;
    if (!confirmed) session_.log(Severity::warning, "the drain goes on, though " + confirmed.error().message);
    if (delay_ > Duration::zero()) {
      session_.log(Severity::info, "waiting " + format_duration(delay_) +
                                       " for traffic to stop; SIGINT (Ctrl-C) ends the wait");
    }
    delay_from_ = Clock::now();
  }
  return Clock::now() < next_due();
}

bool Drain::worth_waiting() {
  const auto error = session_.syncer().agent_error();
  if (hurried_ || (!any_synced_ && error && error->kind == Error::Kind::unreachable)) return false;
  // Thousands of services take longer than a stall to remove, so only time without progress counts.
  if (const auto removals = session_.count_of(Event::Kind::removed);
      std::exchange(removals_, removals) != removals)
    progressed_at_ = Clock::now();
  return Clock::now() < progressed_at_ + longest_stall;
}

TimePoint Drain::next_due() const {
  return delay_from_ ? after(*delay_from_, delay_) : Clock::now() + std::chrono::milliseconds{10};
}

void Drain::notice(Signal signal) {
  // A wrapper that signals both us and our process group makes one signal arrive twice.
  constexpr auto echo = std::chrono::milliseconds{250};
  if (signal.number != SIGINT || Clock::now() < began_at_ + echo) return;
  skip_delay();
  hurried_ = true;
}

Result<> Drain::outcome() {
  return confirmation().map_error([this](Error error) {
    error.message += fmt::format("; to remove what may be left, run `consul-sync purge --owner {} --yes`",
                                 in_quotes(session_.report().owner.str()));
    return error;
  });
}

Result<> Drain::confirmation() {
  while (!unconfirmed_.empty()) {
    if (auto gone = session_.syncer().wait_synced(*unconfirmed_.begin(), {}); !gone) return gone;
    unconfirmed_.erase(unconfirmed_.begin());
  }
  return {};
}

}  // namespace consul_sync::daemon
