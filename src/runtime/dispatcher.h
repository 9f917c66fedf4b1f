#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "consul_sync/registrar.h"

namespace consul_sync {

/// Delivers events in order from its own thread, so that a slow log or callback delays no heartbeat.
///
/// The queue is bounded. While it is full, events are dropped, and a `failed` event later says how many.
/// A request for a restart is an instruction and not only news, so some more room is reserved for those.
class Dispatcher {
 public:
  /// The queue has room for two events per service at 10,000 services.
  static constexpr std::size_t default_capacity = 20000;

  /// The options must outlive the dispatcher.
  explicit Dispatcher(const SyncOptions& options, std::size_t capacity = default_capacity);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher() { stop(); }

  void post(Event event);

  /// Gives the waiting events a moment to go out, and ends the thread.
  void stop();

 private:
  void run();

  const SyncOptions& options_;
  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Event> waiting_;
  std::size_t dropped_{};
  std::optional<TimePoint> stop_by_;
  std::jthread thread_;
};

}  // namespace consul_sync
