#include "support/ports.h"

#include <chrono>
#include <cstdint>
#include <random>
#include <stdexcept>

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/eventually.h"

namespace consul_sync::testing {
namespace {

bool can_bind(int type, int port) {
  const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
  const int probe = socket(AF_INET, type | SOCK_CLOEXEC, 0);
  const bool bound = bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  close(probe);
  return bound;
}

// Test processes claim a port by binding an abstract socket that is named after it. The kernel frees the name
// when the process ends.
bool claim(int port) {
  sockaddr_un name{AF_UNIX, {}};
  ("consul-sync-test-port-" + std::to_string(port)).copy(&name.sun_path[1], sizeof name.sun_path - 1);
  const int holder = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const bool claimed = bind(holder, reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0;
  if (!claimed) close(holder);
  return claimed;
}

}  // namespace

int free_port() {
  // Below the ports that Nomad, Consul's sidecars and the kernel hand out.
  std::uniform_int_distribution candidates{10000, 19999};
  std::random_device random;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const int port = candidates(random);
    if (can_bind(SOCK_STREAM, port) && can_bind(SOCK_DGRAM, port) && claim(port)) return port;
  }
  throw std::runtime_error{"no free port"};
}

void reserve_port(int port) {
  if (!eventually([port] { return claim(port); }, std::chrono::minutes{5}))
    throw std::runtime_error{"another test process holds port " + std::to_string(port)};
}

}  // namespace consul_sync::testing
