#include "daemon/systemd.h"

#include <cstddef>

#include <sys/socket.h>
#include <sys/un.h>

#include "base/text.h"
#include "daemon/posix.h"

namespace consul_sync::daemon {

// One datagram is the whole protocol. Linking libsystemd for it would slow the start of every command.
Result<> notify_systemd(const std::string& socket_name, std::string_view state) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const auto length = socket_name.copy(address.sun_path, sizeof address.sun_path);
  if (socket_name.starts_with('@')) address.sun_path[0] = '\0';
  const Descriptor sender{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  if (sendto(sender.get(), state.data(), state.size(), 0, reinterpret_cast<const sockaddr*>(&address),
             static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + length)) < 0) {
    return system_failure("cannot notify systemd at " + printable(socket_name));
  }
  return {};
}

}  // namespace consul_sync::daemon
