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
  int port{};  ///< 0 takes any that is free.

  /// `host:port`, `[ipv6]:port`, or `:port` for every IPv4 interface.
  static std::optional<ListenAddress> parse(std::string_view text);
  bool operator==(const ListenAddress&) const = default;
};

/// Serves `/healthz`, `/readyz`, `/status` and `/metrics`. No request changes anything.
class Listener {
 public:
  /// Takes the port, so that a clash is known before anything else is started.
  static Result<Listener> bind(const ListenAddress& address);

  Listener(Listener&&) noexcept;
  Listener& operator=(Listener&&) noexcept;
  ~Listener();

  /// Answers from threads of its own, which call `report`, until it is destroyed. No client delays that.
  void serve(std::function<Report()> report);

  /// With the port that was taken.
  [[nodiscard]] const ListenAddress& address() const;

 private:
  class Server;
  explicit Listener(std::unique_ptr<Server> server);

  std::unique_ptr<Server> server_;
};

}  // namespace consul_sync::daemon
