#include "http/connection.h"

#include <utility>

#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "http/server.h"

namespace consul_sync::mocks::http {

Connection::Connection(int descriptor, std::stop_token stopping)
    : descriptor_(descriptor), stopping_(std::move(stopping)) {
  const int on = 1;
  setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

Connection::~Connection() { close(descriptor_); }

void Connection::hang_up() const { shutdown(descriptor_, SHUT_RDWR); }

void Connection::set_read_timeout(Duration timeout) const {
  const auto microseconds = std::chrono::ceil<std::chrono::microseconds>(timeout).count();
  const timeval limit{microseconds / 1'000'000, microseconds % 1'000'000};
  setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
}

void Connection::deliver(Reply::Delivery delivery) {
  dripping_ = delivery == Reply::Delivery::dripped;
  if (delivery == Reply::Delivery::dropped) hang_up();
}

ssize_t Connection::read(char* into, std::size_t size) {
  if (unread_.empty()) {
    const auto received = recv(descriptor_, buffer_.data(), buffer_.size(), 0);
    if (received <= 0) return received;
    unread_ = {buffer_.data(), static_cast<std::size_t>(received)};
  }
  const auto copied = unread_.copy(into, size);
  unread_.remove_prefix(copied);
  return static_cast<ssize_t>(copied);
}

ssize_t Connection::write(const char* from, std::size_t size) {
  if (dripping_ && !pause(std::chrono::milliseconds{50}, stopping_)) return -1;
  return send(descriptor_, from, dripping_ ? 1 : size, MSG_NOSIGNAL);
}

}  // namespace consul_sync::mocks::http
