#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "consul_sync/registrar.h"

namespace consul_sync {

/// Delivers events in order from its own thread, so that a slow log or callback delays no heartbeat.
class Dispatcher {
 public:
  /// The options must outlive it.
  explicit Dispatcher(const SyncOptions& options);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher() { stop(); }

  void post(Event event);

  /// Gives the events that are waiting a moment to go out.
  void stop();

 private:
  void run();

  const SyncOptions& options_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Event> waiting_;
  std::optional<TimePoint> stop_by_;
  std::thread thread_;
};

}  // namespace consul_sync
