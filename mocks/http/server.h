#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "consul_sync/result.h"
#include "consul_sync/types.h"
#include "http/message.h"

namespace consul_sync::mocks::http {

/// Hands every request, unrouted, to one function. Each connection has a thread, so idle and blocked clients
/// delay no other, and destruction closes them all at once.
class Server {
 public:
  using Handler = std::function<Reply(const Request&)>;

  /// `address` is `host:port`. Port 0 picks a free one. A connection on which nothing arrives for
  /// `idle_timeout` is closed, unless that is zero.
  static Result<std::unique_ptr<Server>> listen(const std::string& address, Handler handler,
                                                Duration idle_timeout = {});

  Server() = default;
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  virtual ~Server() = default;

  [[nodiscard]] virtual int port() const = 0;
  [[nodiscard]] virtual std::string address() const = 0;
  /// How many connections have been accepted.
  [[nodiscard]] virtual int connections() const = 0;
  /// How many of those have not yet been closed.
  [[nodiscard]] virtual int open_connections() const = 0;
};

/// Sleeps, unless asked to stop. Returns whether the whole time passed.
bool pause(Duration duration, const std::stop_token& stopping);

}  // namespace consul_sync::mocks::http
