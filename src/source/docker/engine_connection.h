#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "http/http_client.h"

namespace consul_sync::docker {

/// One kept-alive HTTP connection to the engine. It sends only GET requests, and follows no redirect.
class EngineConnection {
 public:
  struct Receiver {
    /// Is called with the `Api-Version` header once a successful reply has begun.
    std::function<void(const std::string& api_version)> on_start{};
    /// Is called with each piece of the body. Returning false ends the request with an error.
    std::function<bool(std::string_view piece)> on_body{};
  };

  explicit EngineConnection(http::Endpoint endpoint) : client_(std::move(endpoint)) {}

  /// Fails unless the whole reply has the status 200 and arrives within `timeout`.
  Result<> get(const std::string& target, Duration timeout, const Receiver& receiver);
  /// Ends the request in progress and refuses all later ones. Any thread may call it.
  void cancel() { client_.cancel(); }

  [[nodiscard]] const http::Endpoint& endpoint() const { return client_.endpoint(); }
  /// The time on the engine's host, which may differ from ours. The times in its replies are by that clock.
  [[nodiscard]] std::chrono::system_clock::time_point engine_time() const {
    return std::chrono::system_clock::now() + clock_offset_;
  }
  /// Returns an error whose message is `the container engine at ADDRESS`, followed by `what`.
  [[nodiscard]] tl::unexpected<Error> failure(Error::Kind kind, std::string_view what) const;

 private:
  http::Client client_;
  Duration clock_offset_{};
};

}  // namespace consul_sync::docker
