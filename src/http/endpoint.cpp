#include "http/endpoint.h"

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/text.h"

namespace consul_sync::http {

std::string Endpoint::str() const {
  if (scheme == Scheme::unix_socket) return "unix://" + printable(host);
  return fmt::format("{}://{}{}", scheme == Scheme::https ? "https" : "http", host_and_port(host, port),
                     prefix);
}

bool Endpoint::is_local() const { return scheme == Scheme::unix_socket || is_loopback(host); }

}  // namespace consul_sync::http
