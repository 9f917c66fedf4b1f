#include "daemon/timed_stream.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>

#include <poll.h>
#include <sys/socket.h>

namespace consul_sync::daemon {

ssize_t TimedStream::read(char* into, std::size_t size) {
  if (bytes_left_ == 0) return -1;
  const auto count =
      when_ready(POLLIN, [&] { return recv(client_.get(), into, std::min(size, bytes_left_), 0); });
  if (count > 0) bytes_left_ -= count;
  return count;
}

ssize_t TimedStream::write(const char* from, std::size_t size) {
  for (std::string_view rest{from, size}; !rest.empty();) {
    const auto count =
        when_ready(POLLOUT, [&] { return send(client_.get(), rest.data(), rest.size(), MSG_NOSIGNAL); });
    if (count < 0) return -1;
    rest.remove_prefix(count);
  }
  return static_cast<ssize_t>(size);
}

// The deadline applies only when there is a need to wait, so a prompt client is answered even if we are slow.
ssize_t TimedStream::when_ready(short event, const std::function<ssize_t()>& transfer) const {
  for (;;) {
    if (const auto count = transfer(); count >= 0 || errno != EAGAIN) return count;
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline_ - TimePoint::clock::now()).count();
    if (left <= 0) return -1;
    std::array<pollfd, 2> entries{{{.fd = client_.get(), .events = event}, {.fd = stop_, .events = POLLIN}}};
    poll(entries.data(), entries.size(), static_cast<int>(left));
    if (entries[1].revents != 0) return -1;
  }
}

}  // namespace consul_sync::daemon
