#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "daemon/unix_socket.h"

namespace consul_sync::testing {

/// Stands in for systemd, and receives what a process sends to `NOTIFY_SOCKET`.
class NotifySocket {
 public:
  explicit NotifySocket(std::string socket_path) : path(std::move(socket_path)), address_(path) {
    REQUIRE(bind(socket_.get(), address_.get(), address_.size()) == 0);
  }

  /// How often this message has arrived so far.
  [[nodiscard]] std::size_t count(const std::string& message) {
    std::string buffer(64, '\0');
    for (ssize_t size = 0; (size = recv(socket_.get(), buffer.data(), buffer.size(), 0)) > 0;) {
      received_.push_back(buffer.substr(0, size));
    }
    return std::ranges::count(received_, message);
  }

  /// Makes every message fail until the next `count`.
  void fill_queue() const {
    while (sendto(daemon::datagram_socket().get(), "x", 1, 0, address_.get(), address_.size()) >= 0) continue;
  }

  const std::string path;

 private:
  daemon::UnixAddress address_;
  Descriptor socket_ = daemon::datagram_socket();
  std::vector<std::string> received_;
};

}  // namespace consul_sync::testing
