#pragma once

#include <string>

namespace consul_sync::testing {

/// A loopback port that is free for TCP and UDP, and that no other test is given while this process lives.
int free_port();

/// Waits until no other test process holds this port, and holds it until this process ends. It is for the
/// rare test that cannot choose its port. Call it once for a port.
void reserve_port(int port);

/// `127.0.0.1:PORT`
inline std::string loopback(int port) { return "127.0.0.1:" + std::to_string(port); }

}  // namespace consul_sync::testing
