#include "daemon/timed_stream.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>

#include <netdb.h>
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

void TimedStream::get_remote_ip_and_port(std::string& ip, int& /*port*/) const {
  sockaddr_storage peer{};
  socklen_t size = sizeof peer;
  auto* address = reinterpret_cast<sockaddr*>(&peer);
  std::array<char, NI_MAXHOST> text{};
  if (getpeername(client_.get(), address, &size) == 0)
    getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  // An IPv6 socket shows an IPv4 client as ::ffff:127.0.0.1.
  ip = text.data();
  if (ip.find('.') != std::string::npos) ip.erase(0, ip.rfind(':') + 1);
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
