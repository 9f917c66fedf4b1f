#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "consul_sync/syncer.h"
#include "daemon/declarations.h"
#include "daemon/listener.h"
#include "daemon/log.h"
#include "daemon/report.h"
#include "daemon/signals.h"

namespace consul_sync::daemon {

struct SessionSettings {
  SyncOptions sync{};
  bool run_scripts{};
  bool ready_needs_health{};
  std::optional<Listener> listener{};
  Log log{};
  std::string denial_note{};  ///< Logged if the first service to fail was denied.
};

/// What `run` and `exec` share: the syncer, the script checks, the listener, and one place to wait.
/// It belongs to the main thread, which alone starts and reaps processes.
class Session {
 public:
  Session(std::unique_ptr<Agent> agent, Signals signals, SessionSettings settings);

  struct Wakeup {
    std::vector<Signal> signals;
    std::vector<ProcessChange> processes;
  };

  /// Tends the script checks, and returns when anything has happened, `also` can be read, or the time is up.
  Wakeup wait(TimePoint until, int also = -1);

  /// Any thread may ask.
  [[nodiscard]] Report report() const;
  /// A `restart_requested` also ends a wait.
  [[nodiscard]] std::uint64_t count_of(Event::Kind kind) const;
  [[nodiscard]] bool is_listening() const { return listener_.has_value(); }

  void set_inputs(const InputHealth& inputs);
  void set_draining();

  Syncer& syncer() { return syncer_; }
  Declarations& declarations() { return declarations_; }

  const Log log;

 private:
  SyncOptions hearing_events(SyncOptions options);
  void count(const Event& event);
  void note_denial(const Event& event);

  Signals signals_;
  Descriptor doorbell_;
  std::string denial_note_;  ///< Emptied at the first failure, by the thread that delivers events.
  mutable std::mutex mutex_;
  Report known_;  ///< The part of a report that does not come from the syncer.
  // Each of these has threads or processes that use what stands above it.
  Syncer syncer_;
  Declarations declarations_;
  std::optional<Listener> listener_;
};

}  // namespace consul_sync::daemon
