#include "http/bounded_stream.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <utility>

#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/text.h"

namespace consul_sync::http {

bool await_socket(int socket, short event, TimePoint deadline, int stop) {
  for (auto now = TimePoint::clock::now(); now < deadline; now = TimePoint::clock::now()) {
    const auto wait = std::min<Duration>(deadline - now, std::chrono::hours{24});
    std::array<pollfd, 2> entries{{{.fd = socket, .events = event}, {.fd = stop, .events = POLLIN}}};
    const auto milliseconds = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(wait).count());
    if (poll(entries.data(), entries.size(), milliseconds) > 0) return entries[1].revents == 0;
  }
  return false;
}

// The deadline applies only when there is a need to wait, so a prompt peer is served even if we are slow.
template <class Transfer>
ssize_t BoundedStream::when_ready(short event, Transfer transfer) {
  for (;;) {
    if (tls_ != nullptr) ERR_clear_error();
    const ssize_t count = transfer();
    if (count > 0) return count;
    if (tls_ != nullptr) {
      const int reason = SSL_get_error(tls_, static_cast<int>(count));
      ERR_clear_error();
      if (reason != SSL_ERROR_WANT_READ && reason != SSL_ERROR_WANT_WRITE)
        return reason == SSL_ERROR_ZERO_RETURN ? 0 : -1;
      event = reason == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (count == 0 || errno != EAGAIN) {
      return count;
    }
    if (!await_socket(socket_, event, deadline_, stop_)) return -1;
  }
}

bool BoundedStream::shake_hands() {
  return when_ready(POLLOUT, [&] { return SSL_connect(tls_); }) > 0;
}

ssize_t BoundedStream::read(char* into, std::size_t size) {
  if (unread_.empty()) {
    if (gathered_ && !send_all(std::exchange(*gathered_, {}))) return -1;
    const auto count = when_ready(POLLIN, [&]() -> ssize_t {
      return tls_ != nullptr ? SSL_read(tls_, buffer_.data(), static_cast<int>(buffer_.size()))
                             : recv(socket_, buffer_.data(), buffer_.size(), 0);
    });
    if (count <= 0) return count;
    unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
  }
  const auto count = unread_.copy(into, size);
  unread_.remove_prefix(count);
  header_bytes_ += count;
  oversized_ |= header_bytes_ > largest_headers;
  // cpp-httplib reads each line one byte at a time.
  if (size == 1) follow_line(*into);
  return oversized_ ? -1 : static_cast<ssize_t>(count);
}

ssize_t BoundedStream::write(const char* from, std::size_t size) {
  if (gathered_) gathered_->append(from, size);
  return gathered_ || send_all({from, size}) ? static_cast<ssize_t>(size) : -1;
}

bool BoundedStream::send_all(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto piece = bytes.substr(0, std::size_t{1} << 20U);
    const auto count = when_ready(POLLOUT, [&]() -> ssize_t {
      return tls_ != nullptr ? SSL_write(tls_, piece.data(), static_cast<int>(piece.size()))
                             : send(socket_, piece.data(), piece.size(), MSG_NOSIGNAL);
    });
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

void BoundedStream::get_remote_ip_and_port(std::string& ip, int& /*port*/) const {
  sockaddr_storage peer{};
  socklen_t size = sizeof peer;
  auto* address = reinterpret_cast<sockaddr*>(&peer);
  std::array<char, NI_MAXHOST> text{};
  if (getpeername(socket_, address, &size) == 0)
    getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  // An IPv6 socket shows an IPv4 client as ::ffff:127.0.0.1.
  ip = text.data();
  if (ip.find('.') != std::string::npos) ip.erase(0, ip.rfind(':') + 1);
}

void BoundedStream::body_received() {
  header_bytes_ = 0;
  line_.clear();
}

void BoundedStream::follow_line(char next) {
  if (next == '\n') return line_.clear();
  line_ += next;
  if (line_.size() == longest_matched_line)
    oversized_ |= line_.starts_with("HTTP/") || lowercase(line_).starts_with("range:");
}

}  // namespace consul_sync::http
