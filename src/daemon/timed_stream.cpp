#include "daemon/timed_stream.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>

#include <poll.h>
#include <sys/socket.h>

namespace consul_sync::daemon {

ssize_t TimedStream::read(char* into, std::size_t size) {
  if (room_ == 0) return -1;
  const auto count = once_ready(POLLIN, [&] { return recv(client_.get(), into, std::min(size, room_), 0); });
  if (count > 0) room_ -= count;
  return count;
}

ssize_t TimedStream::write(const char* from, std::size_t size) {
  for (std::string_view rest{from, size}; !rest.empty();) {
    const auto count =
        once_ready(POLLOUT, [&] { return send(client_.get(), rest.data(), rest.size(), MSG_NOSIGNAL); });
    if (count < 0) return -1;
    rest.remove_prefix(count);
  }
  return static_cast<ssize_t>(size);
}

// The deadline ends only a wait, so a prompt client is answered however slow this process is.
ssize_t TimedStream::once_ready(short event, const std::function<ssize_t()>& transfer) const {
  for (;;) {
    if (const auto count = transfer(); count >= 0 || errno != EAGAIN) return count;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now()).count();
    if (left <= 0) return -1;
    std::array<pollfd, 2> entries{{{.fd = client_.get(), .events = event}, {.fd = stop_, .events = POLLIN}}};
    poll(entries.data(), entries.size(), static_cast<int>(left));
    if (entries[1].revents != 0) return -1;
  }
}

}  // namespace consul_sync::daemon
