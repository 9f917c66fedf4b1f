#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "consul_sync/types.h"

namespace consul_sync::consul {

/// Ends a request at its deadline, or when cancelled, by shutting its socket down. cpp-httplib's timeouts are
/// per read, so a dripping reply outlasts them, and its `stop()` waits for a connect or a handshake.
class Watchdog {
 public:
  enum class Verdict { in_time, late, cancelled };

  Watchdog() = default;
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// Before a request. False if it should not start.
  [[nodiscard]] bool arm(Duration timeout);
  /// The request has opened this socket.
  void guard(int socket);
  /// After a request. If the connection is over, its socket is let go.
  Verdict disarm(bool connection_kept);

  /// From any thread, and for good.
  void cancel();

 private:
  void patrol();
  void release_socket();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<TimePoint> deadline_;
  TimePoint next_look_{TimePoint::max()};
  int socket_{-1};  // A duplicate, so that its number cannot come to mean another file.
  bool fired_{};
  bool cancelled_{};
  bool closing_{};
  std::thread thread_;
};

}  // namespace consul_sync::consul
