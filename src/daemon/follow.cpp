#include "daemon/follow.h"

#include <algorithm>
#include <utility>

#include <malloc.h>

#include "daemon/drain.h"
#include "daemon/file_watch.h"
#include "daemon/systemd.h"

namespace consul_sync::daemon {
namespace {

// A save is several system calls, and this lets them finish.
constexpr auto after_a_hint = std::chrono::milliseconds{10};
// Network file systems give no hints.
constexpr auto between_scans = std::chrono::seconds{10};
constexpr auto between_unwatched_scans = std::chrono::seconds{1};
constexpr auto between_trims = std::chrono::seconds{1};

/// Decides when the files are looked at.
class Scans {
 public:
  Scans(Session& session, InputFiles& files) : session_(session), files_(files) {}

  [[nodiscard]] int descriptor() const { return watch_.descriptor(); }
  [[nodiscard]] TimePoint next_due() const { return std::min(due_, files_.next_due()); }

  void read_everything() {
    files_.distrust_stamps();
    due_ = {};
  }

  void advance() {
    const auto now = Clock::now();
    if (watch_.take_hints(now)) {
      hinted_ = true;
      due_ = std::min(due_, now + after_a_hint);
    }
    if (now < next_due()) return;
    const bool changed = files_.refresh(
        now, [&](const std::filesystem::path& file) { return watch_.being_written(file, now); });
    session_.set_inputs(files_.health());
    due_ = Clock::now() + between_scans;
    if (std::exchange(hinted_, false) || changed || !watched_) renew_watch();
  }

 private:
  void renew_watch() {
    const auto widened = watch_.watch(files_.paths_to_watch());
    if (!widened && watched_)
      session_.log(Severity::warning, widened.error().message + "; looking at them every second instead");
    watched_ = widened.has_value();
    if (widened.value_or(false)) due_ = Clock::now() + after_a_hint;
    if (!watched_) due_ = Clock::now() + between_unwatched_scans;
  }

  Session& session_;
  InputFiles& files_;
  FileWatch watch_;
  TimePoint due_;
  bool hinted_{true};
  bool watched_{true};
};

/// Tells systemd that we have started once the agent has answered for every service. One bad file or refused
/// service does not hold that back, or systemd would kill the process that serves all the others.
class StartNotice {
 public:
  StartNotice(Session& session, std::string socket) : session_(session), socket_(std::move(socket)) {}

  [[nodiscard]] TimePoint next_due() const { return socket_.empty() ? TimePoint::max() : due_; }

  void advance() {
    if (Clock::now() < next_due()) return;
    const auto report = session_.report();
    const bool waiting = report.agent_error || std::ranges::any_of(report.services, [](const auto& service) {
                           return !service.leaving && service.state == SyncState::pending;
                         });
    due_ = waiting ? Clock::now() + std::chrono::milliseconds{100} : TimePoint::max();
    if (!waiting) tell("READY=1");
  }

  void tell(std::string_view state) const {
    if (socket_.empty()) return;
    if (const auto told = notify_systemd(socket_, state); !told)
      session_.log(Severity::warning, told.error().message);
  }

 private:
  Session& session_;
  std::string socket_;
  TimePoint due_;
};

Signal follow_until_stopped(Session& session, InputFiles& files, StartNotice& notice) {
  Scans scans{session, files};
  for (;;) {
    scans.advance();
    notice.advance();
    // Parsing and passes take several times the memory that is kept, and the allocator would hold on to it.
    malloc_trim(0);
    const auto until = std::min({scans.next_due(), notice.next_due(), Clock::now() + between_trims});
    const auto wakeup = session.wait(until, scans.descriptor());
    for (const auto signal : wakeup.signals) {
      if (signal.asks_to_stop()) return signal;
      session.log(Severity::info, "SIGHUP: reading every input again");
      scans.read_everything();
      session.syncer().resync();
    }
  }
}

}  // namespace

Result<> follow(Session& session, FollowSettings settings) {
  InputFiles files{std::move(settings.inputs), session.declarations(), session.log};
  StartNotice notice{session, settings.notify_socket};
  const auto cause = signal_name(follow_until_stopped(session, files, notice).number);
  notice.tell("STOPPING=1");
  if (!settings.drain_at_exit) {
    session.log(Severity::info,
                cause + ": exiting, and leaving the services for the next run or `consul-sync purge`");
    return {};
  }

  session.log(Severity::info, cause + ": draining");
  Drain drain{session,
              settings.shutdown_delay.value_or(files.shutdown_delay().value_or(default_shutdown_delay))};
  while (drain.advance()) {
    for (const auto signal : session.wait(drain.next_due()).signals) drain.notice(signal);
  }
  return drain.outcome();
}

}  // namespace consul_sync::daemon
