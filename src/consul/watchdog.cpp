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
  if (!thread_.joinable()) thread_ = quiet_thread([this] { patrol(); });
  deadline_ = after(std::chrono::steady_clock::now(), timeout);
  // In a run of quick requests the thread sleeps on, towards an earlier one's deadline.
  if (*deadline_ < next_look_) changed_.notify_one();
  return true;
}

void Watchdog::guard(int socket) {
  const std::scoped_lock lock{mutex_};
  release_socket();
  socket_ = fcntl(socket, F_DUPFD_CLOEXEC, 0);
}

Watchdog::Verdict Watchdog::disarm(bool connection_kept) {
  const std::scoped_lock lock{mutex_};
  deadline_.reset();
  if (!connection_kept) release_socket();
  if (!std::exchange(fired_, false)) return Verdict::in_time;
  return cancelled_ ? Verdict::cancelled : Verdict::late;
}

void Watchdog::cancel() {
  const std::scoped_lock lock{mutex_};
  cancelled_ = true;
  changed_.notify_one();
}

void Watchdog::patrol() {
  // A shutdown that comes before the connect has no effect, so it is repeated until the request ends.
  constexpr std::chrono::milliseconds repeat{10};
  std::unique_lock lock{mutex_};
  while (!closing_) {
    const auto now = std::chrono::steady_clock::now();
    next_look_ = deadline_.value_or(TimePoint::max());
    if (deadline_ && (cancelled_ || now >= *deadline_)) {
      fired_ = true;
      if (socket_ >= 0) shutdown(socket_, SHUT_RDWR);
      next_look_ = now + repeat;
    }
    changed_.wait_until(lock, next_look_);
  }
}

void Watchdog::release_socket() {
  if (socket_ >= 0) close(std::exchange(socket_, -1));
}

}  // namespace consul_sync::consul
