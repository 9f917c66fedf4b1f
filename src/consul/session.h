#pragma once

#include <memory>
#include <string>
#include <utility>

#include "consul/http.h"

namespace consul_sync::consul {

/// A connection with its credentials. It adds the token and the namespace to each request, and keeps secrets
/// out of what comes back.
class Session {
 public:
  explicit Session(AgentConfig config) : config_(std::move(config)) {}

  [[nodiscard]] const AgentConfig& config() const { return config_; }

  /// Reads the files, and reconnects if a certificate has changed. On failure the last good credentials stay.
  /// True if the token has changed.
  Result<bool> reload();

  /// The request's timeout is added to the configuration's, for a blocking query's wait.
  Result<HttpReply> send(HttpRequest request);

  /// The agent's address, for messages.
  [[nodiscard]] std::string address() const { return endpoint_.str(); }

  void cancel() { watchdog_.cancel(); }

 private:
  AgentConfig config_;
  Endpoint endpoint_;
  Credentials credentials_;
  Watchdog watchdog_;
  std::unique_ptr<HttpConnection> connection_;  // Null until the configuration has loaded once.
};

}  // namespace consul_sync::consul
