#pragma once

#include <cstddef>
#include <string>

#include <sys/socket.h>
#include <sys/un.h>

#include "base/posix.h"

namespace consul_sync::daemon {

/// The address of a unix socket: a path, or `@` and a name in Linux's abstract namespace.
class UnixAddress {
 public:
  explicit UnixAddress(const std::string& name)
      : length_(name.copy(address_.sun_path, sizeof address_.sun_path)) {
    if (name.starts_with('@')) address_.sun_path[0] = '\0';
  }

  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }
  [[nodiscard]] socklen_t size() const {
    return static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + length_);
  }

 private:
  sockaddr_un address_{.sun_family = AF_UNIX};
  std::size_t length_;
};

inline Descriptor datagram_socket() {
  return Descriptor{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
}

}  // namespace consul_sync::daemon
