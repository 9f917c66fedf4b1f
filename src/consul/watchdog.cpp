#include "consul/watchdog.h"

#include <utility>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/quiet_thread.h"

namespace consul_sync::consul {

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock{mutex_};
    closing_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
  release_socket();
}

bool Watchdog::arm(Duration timeout) {
  const std::scoped_lock lock{mutex_};
  if (cancelled_) return false;
  if (!thread_.joinable()) thread_ = quiet_thread([this] { run(); });
  deadline_ = after(std::chrono::steady_clock::now(), timeout);
  // If the thread will wake before this deadline anyway, leave it asleep. That keeps quick requests cheap.
  if (*deadline_ < next_wakeup_) changed_.notify_one();
  return true;
}

void Watchdog::watch(int socket) {
  const std::scoped_lock lock{mutex_};
  release_socket();
  socket_ = fcntl(socket, F_DUPFD_CLOEXEC, 0);
}

Watchdog::Outcome Watchdog::disarm(bool connection_kept) {
  const std::scoped_lock lock{mutex_};
  deadline_.reset();
  if (!connection_kept) release_socket();
  if (!std::exchange(fired_, false)) return Outcome::in_time;
  return cancelled_ ? Outcome::cancelled : Outcome::late;
}

void Watchdog::cancel() {
  const std::scoped_lock lock{mutex_};
  cancelled_ = true;
  changed_.notify_one();
}

void Watchdog::run() {
  // A shutdown that comes before the connect has no effect, so it is repeated until the request ends.
  constexpr std::chrono::milliseconds repeat{10};
  std::unique_lock lock{mutex_};
  while (!closing_) {
    const auto now = std::chrono::steady_clock::now();
    next_wakeup_ = deadline_.value_or(TimePoint::max());
    if (deadline_ && (cancelled_ || now >= *deadline_)) {
      fired_ = true;
      if (socket_ >= 0) shutdown(socket_, SHUT_RDWR);
      next_wakeup_ = now + repeat;
    }
    changed_.wait_until(lock, next_wakeup_);
  }
}

void Watchdog::release_socket() {
  if (socket_ >= 0) close(std::exchange(socket_, -1));
}

}  // namespace consul_sync::consul
