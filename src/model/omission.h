#pragma once

#include <string>

namespace consul_sync {

/// Why a container lacks a service that its owner would expect.
struct Omission {
  enum class Kind {
    no_port,     ///< Clients cannot reach the port, or the container has no such port.
    unhealthy,   ///< Its HEALTHCHECK does not pass, and no process will report a later result.
    restarting,  ///< It keeps ending, and its restart policy keeps starting it.
  };

  Kind kind{};
  std::string container{};  ///< The container's name.
  std::string service{};    ///< The name that the service would have.
  std::string message{};    ///< It names the container, and is safe to print.
  bool operator==(const Omission&) const = default;
};

}  // namespace consul_sync
