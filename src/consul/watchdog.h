#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "consul_sync/types.h"

namespace consul_sync::consul {

/// Ends a request at its deadline, or when cancelled, by shutting its socket down. cpp-httplib's timeouts are
/// per read, so a reply that arrives slowly outlasts them, and its `stop()` waits for a connect or a
/// handshake.
class Watchdog {
 public:
  enum class Outcome { in_time, late, cancelled };

  Watchdog() = default;
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// Call this before a request. It returns false after `cancel`, and the request must then not start.
  [[nodiscard]] bool arm(Duration timeout);
  /// Call this when the request opens a socket.
  void watch(int socket);
  /// Call this after a request. Unless the connection is kept, the watchdog closes its copy of the socket.
  Outcome disarm(bool connection_kept);

  /// Ends the request in progress and refuses all later ones. Any thread may call it.
  void cancel();

 private:
  void run();
  void release_socket();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<TimePoint> deadline_;
  TimePoint next_wakeup_{TimePoint::max()};
  int socket_{-1};  // A duplicate, so that its number cannot come to mean another file.
  bool fired_{};
  bool cancelled_{};
  bool closing_{};
  std::jthread thread_;
};

}  // namespace consul_sync::consul
