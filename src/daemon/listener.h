#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "daemon/report.h"

namespace consul_sync::daemon {

struct ListenAddress {
  std::string host{};
  int port{};  ///< 0 means any free port.

  /// Accepts `host:port`, `[ipv6]:port`, or `:port` for every IPv4 interface.
  static std::optional<ListenAddress> parse(std::string_view text);
  bool operator==(const ListenAddress&) const = default;
};

/// Serves `/healthz`, `/readyz`, `/status` and `/metrics`. No request changes anything.
class Listener {
 public:
  /// Binds the port without serving yet, so that a port in use is reported before anything else starts.
  static Result<Listener> bind(const ListenAddress& address);

  Listener(Listener&&) noexcept;
  Listener& operator=(Listener&&) noexcept;
  ~Listener();

  /// Serves requests on threads of its own, which call `report`. No client can delay the destructor.
  void serve(std::function<Report()> report);

  /// The address, with the port that was actually bound.
  [[nodiscard]] const ListenAddress& address() const;

 private:
  class Server;
  explicit Listener(std::unique_ptr<Server> server);

  std::unique_ptr<Server> server_;
};

}  // namespace consul_sync::daemon
